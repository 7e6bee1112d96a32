//! What holds wherever journals are kept. Each test runs on files, and on PostgreSQL.

macro_rules! on_each_store {
    ($($(#[$only:meta])* $name:ident,)*) => {
        mod on_files {$(
            #[test]
            $(#[$only])*
            fn $name() {
                super::$name(&super::Store::Files);
            }
        )*}

        #[cfg(all(unix, feature = "postgres"))]
        mod on_postgres {$(
            #[test]
            #[ignore = "needs PostgreSQL"]
            fn $name() {
                super::$name(&super::Store::Postgres(crate::support::postgres::Postgres::start()));
            }
        )*}
    };
}

mod runs;
mod tasks;

use crate::support::served::*;
use crate::support::*;

enum Store {
    Files,
    #[cfg(all(unix, feature = "postgres"))]
    Postgres(postgres::Postgres),
}

impl Store {
    fn test(&self, yaml: &str) -> Test {
        match self {
            Self::Files => Test::new(yaml),
            #[cfg(all(unix, feature = "postgres"))]
            Self::Postgres(postgres) => Test::new(yaml).env("RUNNER_STORE", &postgres.url()),
        }
    }

    fn journal_of(&self, task: &Value) -> String {
        if matches!(self, Self::Files) { journal_of(task) } else { stored_journal_of(task) }
    }
}

/// The task, once it has ended or waits.
pub fn ended(served: &Served, task: &Value) -> Value {
    wait_until("the task ends", || state(&served.get(task)) != "WORKING");
    served.get(task)
}
