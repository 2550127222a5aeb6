//! What the gates showed about a change's own tests. Stored as this JSON.

string_enums! {
    /// The base's tests and test settings, on the change's source.
    pub enum OldTests { Hold = "hold", Fail = "fail", Skipped = "skipped", Unknown = "unknown" }

    /// The change's tests, on the base's source.
    pub enum NewTests {
        FailWithout = "fail_without",
        PassWithout = "pass_without",
        Skipped = "skipped",
        Unknown = "unknown",
    }
}

camel_case_types! {
    pub struct Proof {
        pub old_tests: OldTests,
        pub new_tests: NewTests,
        /// Both answers in a sentence, with the reason for any check that was not made.
        pub summary: String,
        /// The existing tests that fail on the change's source, if the test runner names them.
        pub broken_tests: Vec<String>,
        /// The change's tests that fail on the base's source, if the test runner names them.
        pub proving_tests: Vec<String>,
        /// The logs of the gates that gave each answer, in the run's folder.
        pub old_log: Option<String>,
        pub new_log: Option<String>,
    }
}

impl Proof {
    /// Both checks came out as wanted.
    pub fn is_complete(&self) -> bool {
        (self.old_tests, self.new_tests) == (OldTests::Hold, NewTests::FailWithout)
    }

    /// Each list of test names that is not empty, under its heading.
    pub fn named_tests(&self) -> impl Iterator<Item = (&'static str, &[String])> {
        let lists = [
            ("Fail without the change", &self.proving_tests),
            ("Existing tests that fail", &self.broken_tests),
        ];
        lists.into_iter().filter(|(_, names)| !names.is_empty()).map(|(heading, names)| (heading, &names[..]))
    }
}
