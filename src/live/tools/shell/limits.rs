//! How much a script may use. The kernel holds it to some limits, and a watch to the rest: the
//! kernel's own count no process of root's, and no sum over several processes.

pub(super) const MAX_PRINTED: u64 = 16 << 20;
pub(super) const MAX_TEMPORARY: u64 = 256 << 20;
const MAX_WRITTEN: u64 = 1 << 30;
/// Threads count too. It holds a burst of forks until the watch sees it.
const MAX_TASKS: u64 = 2048;

/// The command line that runs `script`.
pub(super) fn bash(script: &str) -> [String; 5] {
    // A limit that is already lower cannot be raised, and need not be.
    let start = format!(
        "ulimit -c 0 -f {} -u {MAX_TASKS} 2>/dev/null; exec nice bash -c -- \"$1\"",
        MAX_WRITTEN >> 10
    );
    ["bash", "-c", &start, "bash", script].map(str::to_owned)
}

pub(super) fn printed_too_much() -> String {
    format!("it printed more than {} MiB", MAX_PRINTED >> 20)
}

/// Returns once the process `id` and its descendants are past a limit, and says which.
#[cfg(target_os = "linux")]
pub(super) async fn watch(id: u32) -> String {
    const MAX_PROCESSES: usize = 256;
    const MAX_MEMORY: u64 = 2 << 30;
    loop {
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        let processes = super::super::strays::in_session(id);
        let total = |file: &str, label: &str| -> u64 {
            let amount = |id: &i32| {
                let text = std::fs::read_to_string(format!("/proc/{id}/{file}")).ok()?;
                let rest = text.lines().find_map(|line| line.strip_prefix(label))?;
                rest.split_whitespace().next()?.parse::<u64>().ok()
            };
            processes.iter().filter_map(amount).sum()
        };
        if processes.len() > MAX_PROCESSES {
            return format!("it started more than {MAX_PROCESSES} processes");
        } else if (total("status", "RssAnon:") + total("status", "RssShmem:")) << 10 > MAX_MEMORY {
            return format!("it used more than {} GiB of memory", MAX_MEMORY >> 30);
        } else if total("io", "write_bytes:") > MAX_WRITTEN {
            return format!("it wrote more than {} GiB", MAX_WRITTEN >> 30);
        }
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) async fn watch(_: u32) -> String {
    std::future::pending().await
}
