//! A PostgreSQL of its own, on a free loopback port. It needs `initdb` and `pg_ctl` on the PATH.
//! The benchmarks use it too.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

pub const PASSWORD: &str = "hush-7f3a9c1e";
/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

pub struct Postgres {
    folder: TempDir,
    pub port: u16,
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

impl Postgres {
    pub fn start() -> Self {
        let postgres = Self { folder: TempDir::new().unwrap(), port: free_port() };
        if postgres.path("").metadata().unwrap().uid() == 0 {
            chown(postgres.path(""), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        fs::write(postgres.path("password"), PASSWORD).unwrap();
        let flags =
            ["--username=runner", "--auth=scram-sha-256", "--pwfile=password", "--locale=C"];
        postgres.run("initdb", &[&flags[..], &["--no-sync"]].concat());
        postgres.configure(&format!(
            "port = {}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''",
            postgres.port
        ));
        postgres.start_again();
        postgres
    }

    pub fn url(&self) -> String {
        format!("postgres://runner:{PASSWORD}@127.0.0.1:{}/postgres", self.port)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// For its next start.
    pub fn configure(&self, settings: &str) {
        let file = self.path("data/postgresql.conf");
        fs::write(&file, format!("{}\n{settings}\n", fs::read_to_string(&file).unwrap())).unwrap();
    }

    /// As in a power cut, it has to recover at its next start.
    pub fn crash(&self) {
        self.run("pg_ctl", &["stop", "--mode=immediate"]);
    }

    pub fn start_again(&self) {
        self.run("pg_ctl", &["start", "--log=log"]);
    }

    /// What the statement gives, as bare text.
    pub fn sql(&self, statement: &str) -> String {
        self.run("psql", &[&self.url(), "--no-psqlrc", "-At", "-c", statement]).trim().to_owned()
    }

    /// As the server's own user, in its folder.
    #[track_caller]
    pub fn run(&self, program: &str, arguments: &[&str]) -> String {
        let output = self.command(program).args(arguments).output().expect(program);
        assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn command(&self, program: &str) -> Command {
        let (mut command, owner) = (Command::new(program), self.path("").metadata().unwrap());
        command.uid(owner.uid()).current_dir(self.path("")).env("PGDATA", self.path("data"));
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let _ = self.command("pg_ctl").args(["stop", "--mode=immediate"]).output();
    }
}
