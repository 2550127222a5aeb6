//! Cron lines, and the ways in which a person may name a time.

use api::{Error, Result, Timestamp};
use jiff::tz::TimeZone;

pub struct CronLine(croner::Cron);

impl CronLine {
    /// The error is a sentence for the person who wrote the line.
    pub fn parse(line: &str) -> Result<Self, String> {
        let example = "Give minute, hour, day, month and weekday, such as `0 2 * * 1`.";
        if line.split_whitespace().count() > 6 {
            return Err(format!("It has too many fields. {example}"));
        }
        let cron = line.parse().map(Self).map_err(|error| format!("{error} {example}"))?;
        match cron.next_after(0, &TimeZone::UTC) {
            Some(_) => Ok(cron),
            None => Err(format!("That date never comes. {example}")),
        }
    }

    pub fn next_after(&self, time: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        let start = jiff::Timestamp::from_second(time / 1000).ok()?.to_zoned_datetime(zone.clone());
        Some(self.0.find_next_occurrence(&start, false).ok()?.timestamp().as_millisecond())
    }
}

/// Reads milliseconds since 1970, a time with or without an offset, a date, or an age.
pub fn read_time(text: &str, now: Timestamp, zone: &TimeZone) -> Result<Timestamp> {
    let text = text.trim();
    let exact = || Some(text.parse::<jiff::Timestamp>().ok()?.as_millisecond());
    let local = || Some(zone.to_timestamp(text.parse().ok()?).ok()?.as_millisecond());
    let age = || {
        let now = jiff::Timestamp::from_millisecond(now).ok()?.to_zoned_datetime(zone.clone());
        Some(now.checked_sub(text.parse::<jiff::Span>().ok()?.abs()).ok()?.timestamp().as_millisecond())
    };
    text.parse().ok().or_else(exact).or_else(local).or_else(age).ok_or_else(|| {
        Error::bad_request(format!(
            "`{text}` is not a time. Write it as `8h`, `2026-03-01` or `2026-03-01T22:00Z`."
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(text: &str) -> Timestamp {
        text.parse::<jiff::Timestamp>().unwrap().as_millisecond()
    }

    #[test]
    fn a_line_counts_in_the_given_zone() {
        let zone = TimeZone::fixed(jiff::tz::offset(2));
        let mondays = CronLine::parse("0 2 * * 1").unwrap();
        assert_eq!(mondays.next_after(at("2026-03-01T12:00Z"), &zone), Some(at("2026-03-02T00:00Z")));
        assert_eq!(mondays.next_after(at("2026-03-02T00:00:00.5Z"), &zone), Some(at("2026-03-09T00:00Z")));
        assert!(
            ["every night", "0 25 * * *", "0 0 30 2 *", "0 0 0 1 1 * 2020"]
                .iter()
                .all(|line| CronLine::parse(line).is_err())
        );
    }

    #[test]
    fn each_way_to_name_a_time_gives_the_same() {
        let (zone, now) = (TimeZone::fixed(jiff::tz::offset(2)), at("2026-03-02T06:00Z"));
        let evening = at("2026-03-01T22:00Z");
        for text in
            ["8h", "8 hours ago", "2026-03-02", "2026-03-02 00:00", "2026-03-01T22:00Z", &evening.to_string()]
        {
            assert_eq!(read_time(text, now, &zone), Ok(evening), "{text}");
        }
        assert!(read_time("last night", now, &zone).unwrap_err().detail.contains("is not a time"));
    }
}
