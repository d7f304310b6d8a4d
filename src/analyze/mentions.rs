//! Source paths and module names in documents and shell scripts.

use crate::model::Mention;
use crate::prelude::*;

const LAUNCHERS: [&str; 4] = ["python", "torchrun", "$PYTHON", "${PYTHON"];

/// Finds the mentions in `text`. A command on a comment line does not count as a launch.
pub fn find_mentions(text: &str) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for line in text.lines().filter(|line| line.contains(".py") || line.contains(".rs") || line.contains("-m")) {
        let is_comment = line.trim_start().starts_with('#');
        let (mut after_launcher, mut after_module_flag) = (false, false);
        for word in
            line.split(|c: char| c.is_whitespace() || "\"'`()[]<>,;=*|&".contains(c)).filter(|word| !word.is_empty())
        {
            let name = word.split('#').next().unwrap_or(word).trim_end_matches(['.', ':']);
            let name = name.find(".py:").or(name.find(".rs:")).map_or(name, |end| &name[..end + 3]);
            let is_launched = after_launcher && !is_comment;
            if after_module_flag && name.chars().all(|c| c.is_alphanumeric() || "._".contains(c)) {
                mentions.push(Mention { name: name.to_owned(), is_module_name: true, is_launched });
            } else if name.ends_with(".py") || name.ends_with(".rs") {
                mentions.push(Mention { name: name.to_owned(), is_module_name: false, is_launched });
            }
            after_module_flag = after_launcher && word == "-m";
            let program = word.rsplit('/').next().unwrap_or(word);
            after_launcher = (after_launcher && word.starts_with('-'))
                || (LAUNCHERS.iter().any(|launcher| program.starts_with(launcher)) && !program.ends_with(".py"));
        }
    }
    mentions.into_iter().sorted().dedup().collect()
}
