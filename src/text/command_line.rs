//! What a program takes a word of its command line for, judged by the words before it.

const SHELLS: [&str; 10] = ["ash", "bash", "csh", "dash", "fish", "ksh", "sh", "su", "tcsh", "zsh"];
/// Programs that take code after one of these flags. Short flags may be joined, as in `-lc`.
const INTERPRETERS: [(&[&str], &[&str]); 9] = [
    (&SHELLS, &["-c"]),
    (&["python", "py", "pypy", "psql"], &["-c", "--command"]),
    (&["node", "nodejs", "bun"], &["-e", "--eval", "-p", "--print"]),
    (&["perl", "ruby", "lua", "rscript", "osascript", "julia"], &["-e", "--eval"]),
    (&["mysql", "mariadb"], &["-e", "--execute"]),
    (&["sed"], &["-e", "--expression"]),
    (&["php"], &["-r"]),
    (&["deno"], &["eval"]),
    (&JOINERS, &["-c", "-command", "/c", "/k"]),
];
/// These join all the words after their flag into one script.
const JOINERS: [&str; 3] = ["cmd", "powershell", "pwsh"];
/// These make code of any word, and of their standard input.
const ALL_CODE: [&str; 2] = ["sqlite", "ssh"];
/// Programs whose first operand is code, unless `-f` names a file of it.
const SCRIPTED: [&str; 5] = ["awk", "gawk", "mawk", "nawk", "sed"];
/// Programs that run another.
const LAUNCHERS: [&str; 9] =
    ["busybox", "doas", "env", "nice", "nohup", "sudo", "time", "timeout", "xargs"];
const SCRIPT_ENDINGS: [&str; 11] =
    [".cjs", ".js", ".lua", ".mjs", ".php", ".pl", ".ps1", ".py", ".rb", ".sh", ".ts"];
const ENDS_OF_OPTIONS: [&str; 2] = ["--", "--end-of-options"];
/// Flags that take the next word as their value, whatever it starts with.
const FLAGS_WITH_VALUES: [(&[&str], &[&str]); 2] = [
    (&["grep", "egrep", "fgrep", "git", "rg"], &["-e", "--regexp"]),
    (&["git", "hg", "svn"], &["-m", "--message"]),
];
const WITHOUT_OPTIONS: [&str; 2] = ["echo", "printf"];

/// Whether the word after `before` names a program to run.
pub(crate) fn is_program_after(before: &[String]) -> bool {
    let is_setting = |word: &str| {
        word.contains('=') || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
    };
    let launches = |word: &String| LAUNCHERS.contains(&&*program_name(word));
    before.first().is_none_or(launches)
        && before.iter().all(|word| launches(word) || is_setting(word))
}

/// Whether `word` is code. Its program need not come first, since a launcher may stand before it.
pub(crate) fn is_code_after(before: &[String], word: &str) -> bool {
    programs_in(before).any(|(program, rest)| {
        if runs_a_file(&program, rest) {
            return false;
        }
        let mut after_operands = rest.iter().rev().take_while(|word| word.starts_with('-'));
        let announces = |word: &String| announces_code(&program, word);
        let is_joined_to_flag =
            code_flags(&program).iter().any(|flag| flag.starts_with('-') && word.starts_with(flag));
        ALL_CODE.contains(&&*program)
            || (SCRIPTED.contains(&&*program) && awaits_script(rest) && !word.starts_with('-'))
            || (JOINERS.contains(&&*program) && rest.iter().any(announces))
            || (SHELLS.contains(&&*program) && after_operands.any(announces))
            || rest.last().is_some_and(announces)
            || (is_joined_to_flag && has_no_operand(rest))
    })
}

/// Whether the command runs its standard input as code.
pub(crate) fn runs_stdin(words: &[String]) -> bool {
    let program_at = (0..words.len()).rfind(|at| is_program_after(&words[..*at]));
    programs_in(words).nth(program_at.unwrap_or(0)).is_some_and(|(program, rest)| {
        let is_interpreter = !code_flags(&program).is_empty() && !SCRIPTED.contains(&&*program);
        let is_told_to = rest.first().is_some_and(|word| matches!(&**word, "-" | "-s"));
        let is_open = ALL_CODE.contains(&&*program)
            && rest.iter().filter(|word| !word.starts_with('-')).count() < 2;
        is_open || (is_interpreter && (is_told_to || has_no_operand(rest)))
    })
}

/// Whether a word that starts with `-` would be read as an option.
pub(crate) fn may_be_option_after(before: &[String]) -> bool {
    let program_at = (0..before.len()).rfind(|at| is_program_after(&before[..*at]));
    let Some((program, rest)) = programs_in(before).nth(program_at.unwrap_or(0)) else {
        return true;
    };
    let is_value_of = |flag: &String| {
        let takes_value = |(programs, flags): &(&[&str], &[&str])| {
            programs.contains(&&*program) && flags.contains(&&**flag)
        };
        FLAGS_WITH_VALUES.iter().any(takes_value)
    };
    // After `-c SCRIPT`, a shell and Python pass every word on to the script.
    let is_for_script = programs_in(before).any(|(program, rest)| {
        !runs_a_file(&program, rest)
            && rest.iter().any(|word| word.ends_with('c') && announces_code(&program, word))
    });
    // `find` reads `-delete` after `--` as it does before it.
    let is_past_options =
        program != "find" && rest.iter().any(|word| ENDS_OF_OPTIONS.contains(&&**word));
    !(WITHOUT_OPTIONS.contains(&&*program)
        || is_past_options
        || is_for_script
        || rest.last().is_some_and(is_value_of))
}

/// Each word as a program's name, with the words after it.
fn programs_in(words: &[String]) -> impl Iterator<Item = (String, &[String])> {
    (0..words.len()).map(|at| (program_name(&words[at]), &words[at + 1..]))
}

/// Whether an interpreter has been given its script, which then gets any `-c` that follows.
fn runs_a_file(program: &str, words: &[String]) -> bool {
    let is_module = program == "python" && words.first().is_some_and(|word| word == "-m");
    let is_script =
        |word: &String| !word.contains(' ') && SCRIPT_ENDINGS.iter().any(|end| word.ends_with(end));
    let mut before_code = words.iter().take_while(|word| !announces_code(program, word));
    let script = before_code.find(|word| !word.starts_with('-'));
    !code_flags(program).is_empty() && (is_module || script.is_some_and(is_script))
}

fn has_no_operand(words: &[String]) -> bool {
    words.iter().all(|word| word.starts_with('-'))
}

/// For `awk` and `sed`: whether `words` are only options and their values.
fn awaits_script(words: &[String]) -> bool {
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let is_settled = match word.as_str() {
            "-v" | "-F" => words.next().is_none(),
            word => word == "-f" || !word.starts_with('-'),
        };
        if is_settled {
            return false;
        }
    }
    true
}

fn announces_code(program: &str, word: &str) -> bool {
    // Only Windows' shells and Perl's `-E` mean the same in either case.
    let ignores_case = JOINERS.contains(&program) || program == "perl";
    let word = if ignores_case { word.to_lowercase() } else { word.to_owned() };
    let cluster =
        word.strip_prefix('-').filter(|letters| letters.chars().all(char::is_alphanumeric));
    let is_in_cluster = |flag: &str| match (cluster, flag.strip_prefix('-')) {
        _ if JOINERS.contains(&program) || flag.len() != 2 => false,
        (Some(cluster), Some(letter)) if SHELLS.contains(&program) => cluster.contains(letter),
        (Some(cluster), Some(letter)) => cluster.ends_with(letter),
        _ => false,
    };
    code_flags(program).iter().any(|flag| word == *flag || is_in_cluster(flag))
}

fn code_flags(program: &str) -> &'static [&'static str] {
    INTERPRETERS.iter().find(|(names, _)| names.contains(&program)).map_or(&[], |(_, flags)| flags)
}

/// `python`, from `/usr/bin/python3.12`.
fn program_name(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_lowercase();
    name.trim_end_matches(".exe").trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split_whitespace().map(str::to_owned).collect()
    }

    #[test]
    fn the_last_word_is_code_or_it_is_not() {
        for (line, is_code) in [
            ("timeout 5 /bin/bash -lc X", true),
            ("sh -ce X", true),
            ("sh -c -- X", true),
            ("python3.12 -c X", true),
            ("node --eval=X", true),
            ("awk -v n=1 X", true),
            ("cmd.exe /C echo X", true),
            ("ssh host ls X", true),
            ("sh -c script sh X", false),
            ("python tool.py X", false),
            ("python -u tool.py -c X", false),
            ("bash -o pipefail -c X", true),
            ("awk -v X", false),
            ("awk -f tool.awk X", false),
            ("sed -E s/a/b/ X", false),
            ("grep -c X", false),
        ] {
            let words = words(line);
            let (word, before) = words.split_last().unwrap();
            assert_eq!(is_code_after(before, word), is_code, "{line}");
        }
    }

    #[test]
    fn a_dash_after_these_words_is_an_option_or_it_is_not() {
        for (line, is_option) in [
            ("sort", true),
            ("sort -m", true),
            ("find --", true),
            ("env -- sort", true),
            ("node -e script", true),
            ("python tool.py -c a", true),
            ("git commit -m", false),
            ("timeout 5 grep --", false),
            ("sh -c script sh", false),
            ("echo", false),
        ] {
            assert_eq!(may_be_option_after(&words(line)), is_option, "{line}");
        }
    }

    #[test]
    fn standard_input_is_code_or_it_is_not() {
        for (line, is_code) in
            [("env python3", true), ("sh -s a", true), ("python tool.py", false), ("wc -l", false)]
        {
            assert_eq!(runs_stdin(&words(line)), is_code, "{line}");
        }
    }
}
