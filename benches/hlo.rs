//! Times `libdoc hlo` on a 500 MB dump of ordinary instructions, and on Linux reports its peak memory.
//!
//! `cargo bench --bench hlo`

mod timing;

use anyhow::Result;
use std::io::{BufWriter, Write};
use std::process::Command;

const SIZE: usize = 500_000_000;
const LINES_A_COMPUTATION: usize = 200;
const METADATA: &str =
    r#"metadata={op_name="jit(step)/while/body/dot_general" source_file="/job/model.py" source_line=18}"#;

/// Each computation holds one collective, and the entry calls them all.
fn write_dump(file: &mut impl Write) -> Result<()> {
    let arithmetic =
        |line: usize| format!("  %add.{line} = f32[128,4096]{{1,0}} add(%a.{line}, %b.{line}), {METADATA}\n");
    let collective = format!("  ROOT %sum = f32[128]{{0}} all-reduce(%add.0), replica_groups=[2,4]<=[8], {METADATA}\n");
    let body: String = (0..LINES_A_COMPUTATION).map(arithmetic).chain([collective]).collect();
    let count = SIZE / body.len();
    writeln!(file, "HloModule large, num_partitions=8")?;
    (0..count).try_for_each(|number| writeln!(file, "%part.{number} (a: f32[]) -> f32[] {{\n{body}}}"))?;
    writeln!(file, "ENTRY %main {{")?;
    (0..count).try_for_each(|number| writeln!(file, "  %call.{number} = f32[] call(%a), to_apply=%part.{number}"))?;
    writeln!(file, "}}")?;
    Ok(file.flush()?)
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let dump = folder.path().join("large.after_optimizations.txt");
    write_dump(&mut BufWriter::new(std::fs::File::create(&dump)?))?;
    let libdoc =
        || timing::run(Command::new(env!("CARGO_BIN_EXE_libdoc")).current_dir(&folder).arg("hlo").arg(&dump), &[0]);
    let timing::Cost { seconds, megabytes: peak } = timing::measure(3, || Ok(()), libdoc)?;
    let megabytes = dump.metadata()?.len() as f64 / 1e6;
    println!("{megabytes:.0} MB in {seconds:.2} s: {:.0} MB/s, peak memory {peak:.0} MB", megabytes / seconds);
    Ok(())
}
