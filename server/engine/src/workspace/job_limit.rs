//! A limit on how many jobs of one kind run at once.

use std::collections::BTreeSet;
use std::time::Duration;

use domain::gate_order::Urgency;
use tokio::sync::watch;

/// After this many others have overtaken it, the job that has waited longest goes next, so that none starves.
const MAX_PASSES: u32 = 8;
/// How long a job of low urgency leaves a freed slot to others.
const MOMENT: Duration = Duration::from_millis(250);

/// Like a semaphore, but each job that asks sets the limit for all, since the config and the workers change.
/// The job with the lowest `T` goes first, and among equals the one that asked first.
#[derive(Default)]
pub(crate) struct JobLimit<T = ()>(watch::Sender<Jobs<T>>);

#[derive(Default)]
struct Jobs<T> {
    limit: u32,
    running: u32,
    /// The number of the job in the spare slot, which `running` does not count.
    in_spare: Option<u64>,
    waiting: BTreeSet<Ticket<T>>,
    tickets: u64,
    /// How often the job that has waited longest was overtaken.
    passes: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket<T> {
    turn: T,
    number: u64,
    urgency: Urgency,
}

impl<T: Ord + Copy> Jobs<T> {
    fn start_if_next(&mut self, ticket: Ticket<T>) -> bool {
        if self.running >= self.limit {
            return self.start_in_spare(ticket);
        }
        let oldest = self.waiting.iter().min_by_key(|it| it.number).copied();
        let next = if self.passes < MAX_PASSES { self.waiting.first().copied() } else { oldest };
        if next == Some(ticket) {
            self.waiting.remove(&ticket);
            self.running += 1;
            self.passes = if next == oldest { 0 } else { self.passes + 1 };
        }
        next == Some(ticket)
    }

    fn start_in_spare(&mut self, ticket: Ticket<T>) -> bool {
        let first = self.waiting.iter().find(|it| it.urgency == Urgency::High);
        let is_next = self.in_spare.is_none() && first == Some(&ticket);
        if is_next {
            self.waiting.remove(&ticket);
            self.in_spare = Some(ticket.number);
        }
        is_next
    }
}

/// A place in the queue, and then a slot. Dropping it gives up either.
pub(crate) struct Permit<'a, T: Ord> {
    limit: &'a JobLimit<T>,
    ticket: Ticket<T>,
}

impl<T: Ord + Copy> JobLimit<T> {
    pub async fn take(&self, limit: u32, turn: T) -> Permit<'_, T> {
        self.take_with(limit, turn, Urgency::Usual).await
    }

    /// A job of high urgency can also start in the one spare slot above the limit.
    pub async fn take_with(&self, limit: u32, turn: T, urgency: Urgency) -> Permit<'_, T> {
        let (mut changes, mut ticket) = (self.0.subscribe(), Ticket { turn, number: 0, urgency });
        self.0.send_modify(|jobs| {
            jobs.limit = limit;
            jobs.tickets += 1;
            ticket.number = jobs.tickets;
            jobs.waiting.insert(ticket);
        });
        let permit = Permit { limit: self, ticket };

        while !self.0.send_if_modified(|jobs| jobs.start_if_next(ticket)) {
            changes.changed().await.ok();
            if urgency == Urgency::Low {
                tokio::time::sleep(MOMENT).await;
            }
        }
        permit
    }
}

impl<T: Ord> Drop for Permit<'_, T> {
    fn drop(&mut self) {
        self.limit.0.send_modify(|jobs| {
            let was_in_spare = jobs.in_spare.take_if(|number| *number == self.ticket.number).is_some();
            jobs.running -= u32::from(!was_in_spare && !jobs.waiting.remove(&self.ticket));
        });
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn the_lowest_goes_first_then_the_earliest_and_one_that_gives_up_holds_up_nobody() {
        let limit = JobLimit::default();
        let running = limit.take(1, 9).now_or_never().unwrap();
        let [mut early, mut late, mut urgent, mut gone] =
            [5, 5, 1, 0].map(|turn| Box::pin(limit.take(1, turn)));
        assert!(
            [&mut early, &mut late, &mut urgent, &mut gone].iter_mut().all(|it| it.now_or_never().is_none())
        );

        drop((running, gone));

        assert!((&mut early).now_or_never().is_none());
        drop(urgent.now_or_never().unwrap());
        assert!((&mut late).now_or_never().is_none());
        let running = early.now_or_never().unwrap();
        assert!((&mut late).now_or_never().is_none());
        drop(running);
        assert!(late.now_or_never().is_some());
    }

    #[test]
    fn only_one_job_runs_above_the_limit_and_only_one_that_may() {
        let limit = JobLimit::default();
        let running = limit.take(1, 0).now_or_never().unwrap();
        assert!(limit.take(1, 0).now_or_never().is_none());

        let above = limit.take_with(1, 5, Urgency::High).now_or_never().unwrap();
        let mut next = Box::pin(limit.take_with(1, 5, Urgency::High));
        assert!((&mut next).now_or_never().is_none());
        drop(above);

        let _above = next.now_or_never().unwrap();
        drop(running);
        assert!(limit.take(1, 0).now_or_never().is_some());
    }

    #[tokio::test]
    async fn a_job_of_low_urgency_leaves_a_freed_slot_to_one_that_asks_just_afterwards() {
        let limit = JobLimit::default();
        let gates = limit.take_with(1, 0, Urgency::Low).now_or_never().unwrap();
        let mut proposed = Box::pin(limit.take_with(1, 9, Urgency::Low));
        assert!((&mut proposed).now_or_never().is_none());

        drop(gates);

        assert!((&mut proposed).now_or_never().is_none());
        drop(limit.take(1, 5).now_or_never().unwrap());
        let _proposed = proposed.await;
        assert!(limit.take(1, 0).now_or_never().is_none());
    }

    #[test]
    fn a_higher_limit_also_frees_those_that_asked_under_the_old_one() {
        let limit = JobLimit::default();
        let _running = limit.take(1, ()).now_or_never().unwrap();
        let [mut earlier, mut later] = [1, 3].map(|most| Box::pin(limit.take(most, ())));
        assert!((&mut earlier).now_or_never().is_none() && (&mut later).now_or_never().is_none());

        assert!(earlier.now_or_never().is_some() && later.now_or_never().is_some());
    }

    #[test]
    fn a_stream_of_urgent_jobs_does_not_keep_another_waiting_for_ever() {
        let limit = JobLimit::default();
        let running = limit.take(1, 0).now_or_never().unwrap();
        let mut patient = Box::pin(limit.take(1, 9));
        assert!((&mut patient).now_or_never().is_none());
        drop(running);

        let overtakers = (0..100).take_while(|_| limit.take(1, 0).now_or_never().is_some());

        assert_eq!(overtakers.count(), MAX_PASSES as usize);
        assert!(patient.now_or_never().is_some());
    }
}
