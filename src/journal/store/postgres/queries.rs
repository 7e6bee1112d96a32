//! Finding runs, and what is to be done about them.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tokio_postgres::Row;

use super::{IS_FREE, Owned, Postgres, name_of};
use crate::host::Stop;
use crate::journal::Filing;
use crate::journal::format::Line;
use crate::journal::store::shared::{Duty, News, SharedStore};
use crate::journal::store::{Latest, stored_path};

/// The rest are for the next look, or for another copy.
const MOST_DUTIES: usize = 256;

impl SharedStore for Postgres {
    fn is_reached(&self) -> bool {
        self.presence.term().is_some()
    }

    fn latest(&'static self, latest: Latest) -> Result<Vec<(SystemTime, PathBuf)>, Stop> {
        let (at_most, origin) = match latest {
            Latest::MadeHere(at_most) => (at_most, Some(self.origin.clone())),
            Latest::OfAll(at_most) => (at_most, None),
        };
        let sql = "SELECT name, written FROM runner_runs
                   WHERE line_count > 0 AND ($2::text IS NULL OR origin = $2) ORDER BY opened DESC LIMIT $1";
        let rows = self.query(sql, vec![Box::new(limit(at_most)), Box::new(origin)])?;
        Ok(rows.iter().map(|row| (row.get(1), journal_in(row))).collect())
    }

    fn filed_under(&'static self, filing: &Filing, at_most: usize) -> Result<Vec<PathBuf>, Stop> {
        let sql = "SELECT name FROM runner_runs WHERE team = $1 AND topic = $2 AND line_count > 0
                   ORDER BY written DESC LIMIT $3";
        let Filing { team, topic } = filing.clone();
        let rows =
            self.query(sql, vec![Box::new(team), Box::new(topic), Box::new(limit(at_most))])?;
        Ok(rows.iter().rev().map(journal_in).collect())
    }

    fn refile(&'static self, filing: &Filing, journal: &Path) -> Result<(), Stop> {
        let sql = "UPDATE runner_runs SET team = $1, topic = CASE WHEN name = $3 THEN $2 END
                   WHERE NOT is_task AND (name = $3 OR team = $1 AND topic = $2)";
        let Filing { team, topic } = filing.clone();
        self.query(sql, vec![Box::new(team), Box::new(topic), name_of(journal)]).map(drop)
    }

    fn duties(&'static self, team: &str) -> Result<Vec<Duty>, Stop> {
        let sql = format!(
            "SELECT name, is_to_be_cancelled FROM runner_runs
             WHERE team = $1 AND is_pending
               AND CASE WHEN owner = $2 THEN is_to_be_cancelled ELSE (owner IS NULL OR $3) AND {IS_FREE} END
             ORDER BY is_to_be_cancelled DESC, id LIMIT {MOST_DUTIES}"
        );
        let parameters: Owned = vec![
            Box::new(team.to_owned()),
            Box::new(self.presence.owner),
            Box::new(self.presence.may_take_over()),
        ];
        let duty = |row: &Row| Duty { journal: journal_in(row), is_to_be_cancelled: row.get(1) };
        Ok(self.query(sql, parameters)?.iter().map(duty).collect())
    }

    fn ask_to_cancel(&'static self, journal: &Path) -> Result<(), Stop> {
        let sql = "UPDATE runner_runs SET is_to_be_cancelled = true WHERE name = $1";
        self.query(sql, vec![name_of(journal)]).map(drop)
    }

    fn news(&'static self, journal: &Path, from: Option<i64>) -> Result<News, Stop> {
        let sql = r#"
            SELECT line_count, is_pending, ARRAY(
                SELECT line FROM runner_lines
                WHERE run = id AND number >= $2 AND substring(line FOR 8) = '{"event"' ORDER BY number
            ) FROM runner_runs WHERE name = $1"#;
        let event = |line: &[u8]| match serde_json::from_slice(line) {
            Ok(Line::Event { scope, event }) => Some((scope, event)),
            _ => None,
        };
        let news = |row: Row| News {
            line_count: row.get(0),
            is_pending: row.get(1),
            events: row.get::<_, Vec<&[u8]>>(2).into_iter().filter_map(event).collect(),
        };
        Ok(self
            .query(sql, vec![name_of(journal), Box::new(from)])?
            .pop()
            .map(news)
            .unwrap_or_default())
    }
}

fn journal_in(row: &Row) -> PathBuf {
    stored_path(row.get(0))
}

fn limit(at_most: usize) -> i64 {
    at_most.try_into().unwrap_or(i64::MAX)
}
