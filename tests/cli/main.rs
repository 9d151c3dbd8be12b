//! The `derivcheck` command, run as a user runs it.

mod baseline;
mod check;
mod commands;
mod fix;
mod formats;
mod init;
mod inputs;
mod limits;
mod server;
mod since;
mod site;
mod watch;
