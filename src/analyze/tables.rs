//! Appends to the tables of a module, for both languages.

use crate::model::*;

impl Module {
    pub(super) fn add_operands(&mut self, exprs: Vec<ExprId>) -> Operands {
        let operands = Operands { start: self.operands.len() as u32, len: exprs.len() as u32 };
        self.operands.extend(exprs);
        operands
    }

    pub(super) fn add_text(&mut self, text: Text) -> ExprKind {
        self.texts.push(text);
        ExprKind::Text(TextId(self.texts.len() as u32 - 1))
    }

    pub(super) fn add_variable(&mut self, name: Span, scope: BlockId) -> VariableId {
        self.variables.push(Variable { name, scope, bindings: Default::default() });
        VariableId(self.variables.len() as u32 - 1)
    }

    pub(super) fn add_block(&mut self, parent: BlockId, kind: BlockKind) -> BlockId {
        self.blocks.push(Block { parent: Some(parent), symbol: self[parent].symbol, kind });
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub(super) fn add_write(
        &mut self,
        target: ExprId,
        value: Option<ExprId>,
        annotation: Option<ExprId>,
        kind: WriteKind,
    ) {
        self[target].is_target = true;
        let source = Source::Value { value, annotation };
        self.writes.push(Write { target, value, annotation, source, kind, doc: None });
    }
}
