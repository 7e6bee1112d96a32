//! Where the items of a batch wait for the next model. A local server swaps models slowly, so the
//! items that need another one go on together, once the rest have ended.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use futures::channel::oneshot;

use crate::host::Stop;

/// Lets one waiting item go on, or stops it.
type Release = oneshot::Sender<Result<(), Stop>>;

#[derive(Clone, Default)]
pub(in crate::flow) struct Queue(Rc<RefCell<BTreeMap<usize, Release>>>);

#[derive(Clone)]
pub(in crate::flow) struct Ticket {
    queue: Queue,
    index: usize,
}

impl Queue {
    pub fn ticket(&self, index: usize) -> Ticket {
        Ticket { queue: self.clone(), index }
    }

    pub fn waiting(&self) -> usize {
        self.0.borrow().len()
    }

    /// Empties the queue, in the items' order.
    pub fn take(&self) -> impl Iterator<Item = Release> + use<> {
        self.0.take().into_values()
    }
}

impl Ticket {
    pub async fn wait(&self) -> Result<(), Stop> {
        let (release, released) = oneshot::channel();
        self.queue.0.borrow_mut().insert(self.index, release);
        released.await.unwrap_or(Err(Stop::Interrupted))
    }
}
