#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| libdoc::fuzzing::hlo(input));
