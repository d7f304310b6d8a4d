//! Appends to the tables of a module, for both languages.

use crate::model::*;

impl Module {
    pub(super) fn add_expr(&mut self, span: Span, block: BlockId, kind: ExprKind) {
        self.exprs.push(Expr { span, block, parent: None, kind });
        self.targets.push(false);
    }

    pub(super) fn add_operands(&mut self, exprs: Vec<ExprId>) -> Operands {
        let operands = Operands(Span::new(self.operands.len(), self.operands.len() + exprs.len()).into());
        self.operands.extend(exprs);
        operands
    }

    pub(super) fn add_text(&mut self, value: impl Into<Box<str>>, is_formatted: bool) -> ExprKind {
        self.texts.push(Text { value: TextValue::Decoded(value.into()), is_formatted });
        ExprKind::Text(TextId::new(self.texts.len() as u32 - 1))
    }

    /// Drops the copy of each string's value that stands in the text as it is.
    pub(super) fn refer_to_written_texts(&mut self) {
        for at in 0..self.exprs.len() {
            let Expr { span, kind: ExprKind::Text(id), .. } = self.exprs[at] else { continue };
            let unclosed = self.slice(span).trim_end_matches(['"', '\'', '#']);
            if let Some(opening) = unclosed.strip_suffix(self.literal(id)) {
                let start = span.start as usize;
                self[id].value = TextValue::Written(Span::new(start + opening.len(), start + unclosed.len()));
            }
        }
    }

    pub(super) fn add_variable(&mut self, name: Span, scope: BlockId) -> VariableId {
        self.variables.push(Variable { name, scope, bindings: Default::default() });
        VariableId::new(self.variables.len() as u32 - 1)
    }

    pub(super) fn add_block(&mut self, parent: BlockId, kind: BlockKind) -> BlockId {
        self.blocks.push(Block { parent: Some(parent), symbol: self[parent].symbol, kind });
        BlockId::new(self.blocks.len() as u32 - 1)
    }

    pub(super) fn add_write(
        &mut self,
        target: ExprId,
        value: Option<ExprId>,
        annotation: Option<ExprId>,
        kind: WriteKind,
    ) {
        self.targets[target.index()] = true;
        let source = Source::Value { value, annotation };
        self.writes.push(Write { target, value, annotation, source, kind, doc: None });
    }
}
