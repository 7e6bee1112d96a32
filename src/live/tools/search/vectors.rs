//! The meaning of each passage, kept in its index. A passage has a vector for each of its pieces.

use rusqlite::{OptionalExtension, Result, params};

use super::index::{Index, PassageId};

/// A byte for each number is as good for ranking as four.
#[derive(Clone, PartialEq)]
pub(super) struct Vector(Vec<u8>);

impl Vector {
    pub fn of(numbers: &[f32]) -> Self {
        let largest = numbers.iter().fold(f32::MIN_POSITIVE, |most, it| most.max(it.abs()));
        Self(
            numbers
                .iter()
                .map(|it| ((it / largest * 127.0).round() as i8).cast_unsigned())
                .collect(),
        )
    }

    pub fn length(&self) -> usize {
        self.0.len()
    }

    /// The cosine of their angle.
    fn likeness(&self, other: &[u8]) -> f64 {
        let product = |a: &[u8], b: &[u8]| {
            let each = a
                .iter()
                .zip(b)
                .map(|(a, b)| i64::from(a.cast_signed()) * i64::from(b.cast_signed()));
            each.sum::<i64>() as f64
        };
        product(&self.0, other)
            / (product(&self.0, &self.0) * product(other, other)).sqrt().max(1.0)
    }
}

impl Index {
    /// Drops the vectors that another embedder made. A server may give one name to any model, so
    /// `sample` is its vector for a fixed text.
    pub fn use_embedder(&self, name: &str, sample: &Vector) -> Result<()> {
        let query = "SELECT sample FROM embedder WHERE name = ?1";
        let known: Option<Vec<u8>> =
            self.0.query_row(query, [name], |row| row.get(0)).optional()?;
        let is_same = |known: Vec<u8>| {
            known.len() == sample.length() && (known == sample.0 || sample.likeness(&known) > 0.98)
        };
        if known.is_some_and(is_same) {
            return Ok(());
        }
        let writing = self.0.unchecked_transaction()?;
        writing.execute_batch("DELETE FROM vectors; DELETE FROM embedder")?;
        writing.execute("INSERT INTO embedder VALUES (?1, ?2)", params![name, sample.0])?;
        writing.commit()
    }

    /// The digest and one passage of each text that has no vectors.
    pub fn unembedded(&self) -> Result<Vec<(i64, PassageId)>> {
        let query = "SELECT digest, min(id) FROM passages
            WHERE digest NOT IN (SELECT digest FROM vectors) GROUP BY digest ORDER BY 2";
        let found: Vec<_> = (self.0.prepare(query)?)
            .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
            .collect::<Result<_>>()?;
        if !found.is_empty() {
            self.0.execute(
                "DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM passages)",
                [],
            )?;
        }
        Ok(found)
    }

    pub fn keep_vectors(&self, passages: &[(i64, &[Vector])]) -> Result<()> {
        let writing = self.0.unchecked_transaction()?;
        for (digest, pieces) in passages {
            let bytes: Vec<u8> = pieces.iter().flat_map(|piece| &piece.0).copied().collect();
            writing.execute(
                "INSERT OR REPLACE INTO vectors VALUES (?1, ?2)",
                params![digest, bytes],
            )?;
        }
        writing.commit()
    }

    /// A passage is as like the query as its likest piece.
    pub fn likeness_to(&self, query: &Vector) -> Result<Vec<(PassageId, f64)>> {
        (self.0.prepare("SELECT id, pieces FROM passages JOIN vectors USING (digest)")?)
            .query_map([], |row| {
                let pieces = row.get_ref(1)?.as_blob()?.chunks(query.length());
                Ok((row.get(0)?, pieces.map(|piece| query.likeness(piece)).fold(-1.0, f64::max)))
            })?
            .collect()
    }
}
