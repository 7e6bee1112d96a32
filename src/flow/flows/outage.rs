//! Telling the items of a batch that fail by themselves from an outage. A failed call is held until
//! its neighbours in the list have ended: between two answers it is the item's own failure, and in
//! a long row of failures it stops the batch.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use async_trait::async_trait;
use futures::channel::oneshot;

use crate::host::{BatchItem, Stop};

#[derive(Clone, Debug, Default)]
pub(super) struct OutageWatch(Rc<RefCell<Batch>>);

#[derive(Debug, Default)]
struct Batch {
    path: String,
    /// So many failures in a row are an outage.
    limit: usize,
    /// The item of an outer batch that this one runs in.
    outer: Option<Rc<dyn BatchItem>>,
    /// An item that says nothing about any server is taken out, so its neighbours meet.
    items: BTreeMap<usize, Standing>,
    /// The calls that wait for their verdict, by item. An item with branches may have several.
    held: BTreeMap<usize, Vec<oneshot::Sender<Result<(), Stop>>>>,
    outage: Option<Stop>,
    /// Why the batch is ending early, whether for an outage or not.
    stop: Option<Stop>,
}

#[derive(Debug)]
enum Standing {
    /// It has made no call, apart from those that a journal answered.
    Untried,
    Trying,
    Failed(Stop),
    Answered,
}

/// How an item ended.
pub(super) enum ItemEnding {
    Answered,
    Failed(String),
    LeftOut,
}

#[derive(Debug)]
struct WatchedItem {
    watch: OutageWatch,
    index: usize,
}

impl OutageWatch {
    pub fn new(path: &str, items: usize, limit: usize, outer: Option<Rc<dyn BatchItem>>) -> Self {
        let items = (0..items).map(|index| (index, Standing::Untried)).collect();
        Self(Rc::new(RefCell::new(Batch {
            path: path.into(),
            limit,
            outer,
            items,
            ..Batch::default()
        })))
    }

    pub fn item(&self, index: usize) -> Rc<dyn BatchItem> {
        Rc::new(WatchedItem { watch: self.clone(), index })
    }

    /// How many items wait for their verdict.
    pub fn held(&self) -> usize {
        self.0.borrow().held.len()
    }

    pub fn end(&self, index: usize, ending: ItemEnding) {
        let mut batch = self.0.borrow_mut();
        match (ending, batch.items.get(&index)) {
            (ItemEnding::Answered, _) => batch.items.insert(index, Standing::Answered),
            (_, Some(Standing::Failed(_))) => return,
            (ItemEnding::Failed(why), Some(Standing::Trying)) => {
                batch.items.insert(index, Standing::Failed(Stop::Server(why)))
            }
            _ => batch.items.remove(&index),
        };
        batch.judge_around(index);
    }

    /// No verdict will come, so the held calls are left for a resumed run.
    pub fn stop(&self, stop: &Stop) {
        self.0.borrow_mut().stop(stop);
    }
}

impl Batch {
    fn stop(&mut self, stop: &Stop) {
        let stop = self.stop.get_or_insert_with(|| stop.clone());
        for verdict in std::mem::take(&mut self.held).into_values().flatten() {
            let _ = verdict.send(Err(stop.clone()));
        }
    }

    /// Looks at the rows of failures that `index` lies in or beside.
    fn judge_around(&mut self, index: usize) {
        let before = self.items.range(..index).next_back();
        let around: Vec<usize> = before
            .into_iter()
            .chain(self.items.range(index..).take(2))
            .map(|(at, _)| *at)
            .collect();
        for index in around {
            self.judge_row(index);
        }
    }

    fn judge_row(&mut self, index: usize) {
        let Some(Standing::Failed(failure)) = self.items.get(&index) else { return };
        let has_failed =
            |(_, standing): &(&usize, &Standing)| matches!(standing, Standing::Failed(_));
        let (earlier, later) = (self.items.range(..index).rev(), self.items.range(index..));
        let edges = [
            earlier.clone().find(|item| !has_failed(item)),
            later.clone().find(|item| !has_failed(item)),
        ];
        let row = earlier.take_while(has_failed).chain(later.take_while(has_failed));
        let mut row: Vec<usize> = row.map(|(index, _)| *index).collect();
        row.sort_unstable();

        // A model that takes no item at all has failed, however short the batch.
        let takes_none = self.outer.is_none()
            && self.held.len() == self.items.len()
            && matches!(failure, Stop::Server(_));
        if row.len() >= self.limit || takes_none {
            let outage = if takes_none { failure.clone() } else { self.outage(&row, failure) };
            self.stop(&outage);
            self.outage.get_or_insert(outage);
        } else if edges.iter().flatten().all(|(_, edge)| matches!(edge, Standing::Answered)) {
            for verdict in row.iter().filter_map(|index| self.held.remove(index)).flatten() {
                let _ = verdict.send(Ok(()));
            }
        }
    }

    fn outage(&self, row: &[usize], failure: &Stop) -> Stop {
        let message = format!(
            "the batch stopped, because {} items in a row failed from {}[{}] on: {failure}\n\
             mend that and resume the run; if those items are themselves at fault, raise the \
             step's `max_failures_in_a_row`",
            row.len(),
            self.path,
            row[0],
        );
        if matches!(failure, Stop::Server(_)) {
            Stop::Server(message)
        } else {
            Stop::Local(message)
        }
    }
}

#[async_trait(?Send)]
impl BatchItem for WatchedItem {
    fn admit(&self) -> Result<(), Stop> {
        let mut batch = self.watch.0.borrow_mut();
        if let Some(standing @ Standing::Untried) = batch.items.get_mut(&self.index) {
            *standing = Standing::Trying;
        }
        match (&batch.outage, &batch.outer) {
            (Some(outage), _) => Err(outage.clone()),
            (None, Some(outer)) => outer.admit(),
            (None, None) => Ok(()),
        }
    }

    async fn judge(&self, failure: Stop) -> Result<(), Stop> {
        let (sender, verdict) = oneshot::channel();
        {
            let mut batch = self.watch.0.borrow_mut();
            if let Some(stop) = &batch.stop {
                return Err(stop.clone());
            }
            batch.items.insert(self.index, Standing::Failed(failure));
            batch.held.entry(self.index).or_default().push(sender);
            batch.judge_row(self.index);
        }
        verdict.await.unwrap_or(Err(Stop::Interrupted))
    }
}
