//! How much memory this process may use.

use std::{fs, path::Path};

/// The least of the machine's memory and the limits of the control groups around this process,
/// as containers and batch jobs have them. `None` where the system does not say.
pub fn limit() -> Option<u64> {
    limit_under(Path::new("/"))
}

fn limit_under(root: &Path) -> Option<u64> {
    let read = |path: &Path| fs::read_to_string(root.join(path)).unwrap_or_default();
    let installed = read(Path::new("proc/meminfo")).lines().find_map(|line| {
        let kibibytes = line.strip_prefix("MemTotal:")?.trim().strip_suffix("kB")?;
        kibibytes.trim().parse::<u64>().ok()?.checked_mul(1024)
    });
    let mut limits = Vec::from_iter(installed);
    for line in read(Path::new("proc/self/cgroup")).lines() {
        let (mount, files, group): (_, &[_], _) = match line.splitn(3, ':').collect::<Vec<_>>()[..]
        {
            [_, "", group] => ("sys/fs/cgroup", &["memory.max", "memory.high"], group),
            [_, "memory", group] => ("sys/fs/cgroup/memory", &["memory.limit_in_bytes"], group),
            _ => continue,
        };
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            let group = Path::new(mount).join(group);
            limits.extend(
                files.iter().flat_map(|file| read(&group.join(file)).trim().parse::<u64>()),
            );
        }
    }
    limits.into_iter().min()
}

#[test]
fn the_tightest_limit_counts() {
    let root = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    assert_eq!(limit_under(root.path()), None);
    write("proc/meminfo", "MemTotal:        8000 kB\nMemFree: 1 kB\n");
    assert_eq!(limit_under(root.path()), Some(8_192_000));
    write("proc/self/cgroup", "4:memory:/old\n0::/job/step\n");
    write("sys/fs/cgroup/job/step/memory.max", "max\n");
    write("sys/fs/cgroup/job/memory.max", "500000\n");
    assert_eq!(limit_under(root.path()), Some(500_000));
    write("sys/fs/cgroup/job/step/memory.high", "400000\n");
    assert_eq!(limit_under(root.path()), Some(400_000));
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
    assert_eq!(limit_under(root.path()), Some(4096));
}
