//! Reading ahead on another thread, and handing over all that has come.

use std::{
    iter, mem,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    thread,
};

struct Shelf<T> {
    /// The items that wait, and whether they are the last.
    items: Mutex<(Vec<T>, bool)>,
    change: Condvar,
}

impl<T> Shelf<T> {
    fn once(&self, is_ready: impl Fn(&[T], bool) -> bool) -> MutexGuard<'_, (Vec<T>, bool)> {
        let items = self.items.lock().unwrap_or_else(PoisonError::into_inner);
        self.change
            .wait_while(items, |it| !is_ready(&it.0, it.1))
            .unwrap_or_else(PoisonError::into_inner)
    }
}

/// Marks the end, even after a panic.
struct Filler<T>(Arc<Shelf<T>>);

impl<T> Drop for Filler<T> {
    fn drop(&mut self) {
        self.0.once(|_, _| true).1 = true;
        self.0.change.notify_all();
    }
}

/// `items` in batches of those that are at hand, up to `most`. So a file goes in large batches, and
/// a line that is typed alone is not held back. Unlike a channel, it wakes a thread once a batch.
pub fn batches<T: Send + 'static>(
    items: impl Iterator<Item = T> + Send + 'static,
    most: usize,
) -> impl Iterator<Item = Vec<T>> {
    let shelf = Arc::new(Shelf { items: Mutex::default(), change: Condvar::new() });
    let filler = Filler(Arc::clone(&shelf));
    let mut reader = Some(thread::spawn(move || {
        let filler = filler;
        for item in items {
            let mut waiting = filler.0.once(|items, _| items.len() < most);
            waiting.0.push(item);
            if waiting.0.len() == 1 {
                filler.0.change.notify_all();
            }
        }
    }));
    iter::from_fn(move || {
        let batch = mem::take(&mut shelf.once(|items, is_last| is_last || !items.is_empty()).0);
        shelf.change.notify_all();
        if batch.is_empty() {
            reader.take()?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
        Some(batch).filter(|batch| !batch.is_empty())
    })
}

#[test]
fn every_item_comes_in_order_and_none_waits_for_a_later_one() {
    assert!(batches(0..10_000, 64).inspect(|it| assert!(it.len() <= 64)).flatten().eq(0..10_000));
    let (sender, receiver) = std::sync::mpsc::channel();
    let mut typed = batches(receiver.into_iter(), 64);
    sender.send(7).unwrap();
    assert_eq!(typed.next(), Some(vec![7]));
    drop(sender);
    assert_eq!(typed.next(), None);
}
