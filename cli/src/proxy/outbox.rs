//! The lines on their way into one pipe.
//!
//! A write blocks while the pipe is full. That is right for the thread that reads the pipe's usual
//! source, since it slows the source down: it calls [`Outbox::flush`]. Any other thread could
//! deadlock. The server, for one, may be unable to read until its own output has been read. Those
//! threads call [`Outbox::flush_later`], which leaves the writing to a spare thread.

use std::io::Write;
use std::sync::{Condvar, Mutex};

pub(super) struct Outbox {
    queue: Mutex<Queue>,
    has_work: Condvar,
    /// `None` once the pipe is closed or broken.
    pipe: Mutex<Option<Box<dyn Write + Send>>>,
}

#[derive(Default)]
struct Queue {
    lines: Vec<Vec<u8>>,
    bytes: usize,
    closes_pipe: bool,
}

impl Queue {
    fn has_work(&self) -> bool {
        !self.lines.is_empty() || self.closes_pipe
    }
}

impl Outbox {
    pub(super) fn new(pipe: impl Write + Send + 'static) -> Self {
        let pipe = Mutex::new(Some(Box::new(pipe) as _));
        Self { queue: Mutex::default(), has_work: Condvar::new(), pipe }
    }

    pub(super) fn push(&self, line: Vec<u8>) {
        let mut queue = self.queue.lock().unwrap();
        queue.bytes += line.len();
        queue.lines.push(line);
    }

    /// Makes the next flush close the pipe.
    pub(super) fn push_end(&self) {
        self.queue.lock().unwrap().closes_pipe = true;
    }

    pub(super) fn queued_bytes(&self) -> usize {
        self.queue.lock().unwrap().bytes
    }

    /// Whether some thread is writing, or waits for the pipe to take more.
    pub(super) fn is_writing(&self) -> bool {
        self.pipe.try_lock().is_err()
    }

    /// Writes all that is queued, and returns whether the pipe is still open.
    pub(super) fn flush(&self) -> bool {
        // The queue is emptied under the pipe's lock, so that lines are written in its order.
        let mut pipe = self.pipe.lock().unwrap();
        let queue = std::mem::take(&mut *self.queue.lock().unwrap());
        pipe.take_if(|pipe| {
            let written = queue.lines.iter().try_for_each(|line| pipe.write_all(line));
            written.and_then(|()| pipe.flush()).is_err() || queue.closes_pipe
        });
        pipe.is_some()
    }

    pub(super) fn flush_later(&self) {
        if self.queue.lock().unwrap().has_work() {
            self.has_work.notify_one();
        }
    }

    /// The spare thread's work, which never ends.
    pub(super) fn flush_on_request(&self) {
        loop {
            drop(self.has_work.wait_while(self.queue.lock().unwrap(), |queue| !queue.has_work()));
            self.flush();
        }
    }
}
