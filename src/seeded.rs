//! The settings of every property test: the same cases on each run.

use proptest::test_runner::{Config as ProptestConfig, RngSeed};

pub(crate) fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}
