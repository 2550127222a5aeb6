//! Reads a command's output from its pipe.

use std::io::PipeReader;

use anyhow::Result;
use domain::secrets::Mask;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::net::unix::pipe;

use crate::logs;

/// Copies the output to `log` with its secrets masked, until the pipe closes.
pub(crate) async fn record_output(output: PipeReader, mut mask: Mask, log: &mut logs::Writer) -> Result<()> {
    let mut output = BufReader::new(pipe::Receiver::from_owned_fd(output.into())?);
    while let Some(text) = next_batch(&mut output).await {
        log.write(&mask.piece(&text))?;
    }
    log.write(&mask.rest())
}

/// Reads whole lines where it can, so that heavy output needs few writes and characters are seldom split.
pub(crate) async fn next_batch(pipe: &mut BufReader<impl AsyncRead + Unpin>) -> Option<String> {
    const BATCH: usize = 8 * 1024;
    let mut batch = Vec::new();
    (&mut *pipe).take(BATCH as u64).read_until(b'\n', &mut batch).await.ok().filter(|&read| read > 0)?;
    let further = pipe.buffer().iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
    batch.extend(&pipe.buffer()[..further]);
    pipe.consume(further);
    Some(String::from_utf8_lossy(&batch).into_owned())
}
