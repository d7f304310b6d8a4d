//! Random edits, moves, merges and faults, after each of which every note must still be in the Library.

use crate::sandbox::*;
use fastrand::Rng;

const SEEDS: u64 = 12;
const STEPS: usize = 16;

const FORMS: [&str; 6] = [
    "@",
    "```\n@\n```",
    "- ```sh\n  @\n  ```",
    "## Mine\n\n@  \né",
    "| A | B |\n|---|---|\n| @ | 2 |",
    "~~~\n<!-- /libdoc:note -->\n@\n~~~",
];

struct Trial {
    project: Sandbox,
    rng: Rng,
    /// What people wrote, each with a word of its own in it.
    written: Vec<String>,
    names: usize,
    log: Vec<String>,
}

impl Trial {
    fn run(&mut self, script: &str) -> Ran {
        let ran = self.project.run(script);
        self.log.push(format!("$ {script}\n{}", ran.all()));
        ran
    }

    fn pick(&mut self, find: &str) -> Option<String> {
        let found = self.project.sh(&format!("find {find} | sort")).stdout;
        self.rng.choice(found.lines().collect::<Vec<_>>()).map(str::to_owned)
    }

    fn source(&mut self) -> String {
        self.pick("src -name '*.py'").unwrap()
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}x", self.names)
    }

    /// Writes above one of a page's sections, as a note or as a hand edit.
    fn write(&mut self, is_note: bool) {
        let Some(page) = self.pick("Library -name '*.py.md' -o -name README.md") else { return };
        let form = FORMS[self.rng.usize(..FORMS.len())];
        let words = if is_note { form } else { form.trim_start_matches("## ") }.replace('@', &self.name());
        let text = self.project.read(&page);
        let sections = text.match_indices("\n## ").map(|(at, _)| at).filter(|&at| !text[at..].starts_with("\n## Mine"));
        let at = self.rng.choice(sections.chain([text.len()]).collect::<Vec<_>>()).unwrap();
        let added = if is_note { note(&words) } else { words.clone() };
        self.project.write(&page, format!("{}\n{added}\n{}", &text[..at], &text[at..]));
        self.log.push(format!("wrote on {page}: {added}"));
        self.written.push(words);
    }

    fn change_sources(&mut self) {
        let (source, name) = (self.source(), self.name());
        let folder = source.rsplit_once('/').unwrap().0;
        let scripts = [
            format!("echo 'def {name}(): ...' >> {source}"),
            format!("sed -i 's/^def [a-z0-9]*/def {name}/' {source}"),
            format!("mv {source} {folder}/{name}.py"),
            format!("mv {folder} src/{name}"),
            format!("rm {source} && echo 'def {name}(): ...' > {folder}/{name}.py"),
        ];
        let script = self.rng.choice(scripts).unwrap();
        let stage = if self.rng.bool() { "git add -A" } else { "true" };
        self.run(&format!("{script} && {stage}")).exits(0);
    }

    fn run_libdoc(&mut self) {
        let source = self.source();
        let commands = ["update", "update --adopt", "update --force", "generate --all", &format!("generate {source}")];
        let command = self.rng.choice(commands).unwrap();
        assert!(self.run(&format!("libdoc -q {command}")).code < 2, "{}", self.log.join("\n"));
    }

    /// Both branches write notes and change a source, and both rewrite the word of one old note.
    fn merge(&mut self) {
        let (branch, source) = (self.name(), self.source());
        self.run("libdoc -q update --adopt; git add -A; git commit -qm base --allow-empty");
        let reworded = self.rng.choice(0..self.written.len()).map(|at| self.written.swap_remove(at));
        for start in [format!("-b {branch}"), "main".to_owned()] {
            let name = self.name();
            self.run(&format!("git checkout -q {start} && echo 'def {name}(): ...' >> {source}")).exits(0);
            if let Some(old) = &reworded {
                let word =
                    old.split(|it: char| !it.is_alphanumeric()).find(|it| it.starts_with('n') && it.ends_with('x'));
                let word = word.unwrap();
                self.run(&format!("grep -rl {word} Library | xargs sed -i s/{word}/{name}/")).exits(0);
                self.written.push(name.clone());
            }
            self.write(true);
            self.run("libdoc -q update; git add -A; git commit -qm side");
        }
        self.run(&format!("git merge -q {branch}; sed -i -E '/^[<=>]{{7}}/d' {source}; libdoc -q update"));
        self.run("git add -A; git commit -qm merge");
    }

    fn suffer_fault(&mut self) {
        if self.rng.bool() {
            // A write that is cut short, by an error or by a kill.
            let trap = if self.rng.bool() { "trap '' XFSZ;" } else { "" };
            self.run(&format!("{trap} ulimit -f 1; libdoc --no-cache update"));
            return;
        }
        let path = self.pick("src Library ! -name '.*'").unwrap();
        let mode = self.rng.choice(["000", "300", "400", "500"]).unwrap();
        let ran = self.project.run_unprivileged(&format!("chmod {mode} {path}; libdoc update; chmod u+rwX {path}"));
        self.log.push(format!("with {path} at {mode}: {}", ran.all()));
    }

    #[track_caller]
    fn assert_nothing_is_lost(&self) {
        let library = self.project.sh("find Library -type f ! -name '.libdoc-*' | xargs cat").stdout;
        for words in &self.written {
            assert!(library.contains(words), "{words:?} is lost after:\n{}", self.log.join("\n"));
        }
    }
}

#[test]
fn every_note_survives_random_edits_moves_merges_and_faults() {
    for seed in 0..SEEDS {
        let project = Sandbox::documented(
            "--- src/one/a.py\ndef alpha(): ...\ndef beta(): alpha()\n--- src/one/b.py\nfrom one import a\n\
             def gamma(): a.beta()\n--- src/two/c.py\ndef delta(): ...",
        );
        let log = vec![format!("seed {seed}")];
        let mut trial = Trial { project, rng: Rng::with_seed(seed), written: Vec::new(), names: 0, log };
        trial.write(true);
        for _ in 0..STEPS {
            match trial.rng.u8(..12) {
                0..2 => trial.write(true),
                2 => trial.write(false),
                3..6 => trial.change_sources(),
                6..9 => trial.run_libdoc(),
                9 => trial.merge(),
                _ => trial.suffer_fault(),
            }
            trial.assert_nothing_is_lost();
        }
        let ran = trial.run("git add -A && libdoc -q update --adopt");
        assert!(ran.code == 0 && trial.project.stale("").is_empty(), "{}", trial.log.join("\n"));
        trial.assert_nothing_is_lost();
    }
}
