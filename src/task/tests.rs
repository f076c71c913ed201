use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::*;
use crate::testing::assert_fails;

#[test]
fn a_task_can_be_waited_for_or_awaited() {
    assert_eq!(Task::spawn(|_| Ok(1)).wait().unwrap(), 1);
    let slow = Task::spawn(|_| {
        std::thread::sleep(Duration::from_millis(20));
        Ok(2)
    });
    assert_eq!(pollster::block_on(slow).unwrap(), 2);
}

#[test]
fn a_task_gives_progress_and_can_be_cancelled() {
    let (started, has_started) = mpsc::channel();
    let task = Task::<()>::spawn(move |progress| {
        loop {
            progress.stage(0.5..1.0).report(0.5)?;
            _ = started.send(());
        }
    });
    has_started.recv().unwrap();
    assert_eq!((task.progress(), task.wait_for(Duration::ZERO)), (0.75, false));
    task.cancel();
    assert!(matches!(task.wait(), Err(Error::Cancelled)));
}

#[test]
fn a_continuation_runs_once_on_the_callers_thread() {
    let (release, released) = mpsc::channel();
    let mut seen = Vec::new();
    let mut continuation = Task::spawn(move |_| Ok(released.recv().unwrap()))
        .then(|result| seen.push((result.unwrap(), std::thread::current().id())));
    assert!(!continuation.run_if_ready());
    release.send(7).unwrap();
    while !continuation.run_if_ready() {
        std::thread::yield_now();
    }
    assert!(continuation.run_if_ready());
    drop(continuation);
    assert_eq!(seen, [(7, std::thread::current().id())]);
}

#[test]
fn panics_arrive_as_errors() {
    assert_fails(Task::<()>::spawn(|_| panic!("on purpose")).wait(), "on purpose");
    let worker = Worker::spawn("test", |job: u32| Ok(12 / job)).unwrap();
    [0, 4].into_iter().for_each(|job| worker.send(job));
    worker.wait_until_idle();
    assert_fails(worker.try_receive().unwrap(), "divide by zero");
    assert_eq!(worker.try_receive().unwrap().unwrap(), 3);
}

#[test]
fn a_worker_pauses_resumes_and_stops() {
    let mut worker = Worker::spawn("test", |job: u32| Ok(job)).unwrap();
    worker.pause();
    worker.send(1);
    worker.wait_until_idle();
    assert!(worker.try_receive().is_none());
    worker.resume();
    worker.wait_until_idle();
    assert_eq!(worker.try_receive().unwrap().unwrap(), 1);
    worker.pause();
    worker.send(2);
    worker.stop();
    assert!(matches!(worker.try_receive(), Some(Err(Error::Cancelled))));
}

#[test]
fn a_worker_is_joined_on_drop() {
    let held = Arc::new(());
    let theirs = held.clone();
    drop(Worker::spawn("test", move |()| Ok(Arc::strong_count(&theirs))).unwrap());
    assert_eq!(Arc::strong_count(&held), 1);
}
