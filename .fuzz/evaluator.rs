#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| libdoc::fuzzing::evaluator(input));
