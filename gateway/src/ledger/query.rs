//! Reading actions back.

use rusqlite::{Row, params_from_iter};

use super::{Action, Cause, Error, Ledger, Status, Time};

/// Which actions to read. The default is all of them, the oldest first.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Query {
    /// Only the action of this id.
    pub id: Option<String>,
    /// Only this caller's.
    pub caller: Option<String>,
    /// Only those of this name.
    pub tool: Option<String>,
    /// Only those that stand so.
    pub status: Option<Status>,
    /// Only those created at or after this time.
    pub since: Option<Time>,
    /// Only those created before this time.
    pub until: Option<Time>,
    /// Only those that come after the action of this id, in the order asked for.
    pub starting_after: Option<String>,
    /// At most this many.
    pub limit: Option<u32>,
    /// Whether to begin with the newest.
    pub newest_first: bool,
}

impl Query {
    /// The statement, and the values of its parameters.
    fn sql(&self) -> (String, Vec<&str>) {
        let (order, after) = if self.newest_first { ("DESC", "<") } else { ("ASC", ">") };
        let after = format!("opened.seq {after} (SELECT min(seq) FROM records WHERE action = ?)");
        let filters = [
            ("opened.action = ?", self.id.as_deref()),
            ("opened.caller = ?", self.caller.as_deref()),
            ("opened.tool = ?", self.tool.as_deref()),
            ("coalesce(ended.status, opened.status) = ?", self.status.map(Status::as_str)),
            ("opened.time >= ?", self.since.as_ref().map(Time::as_str)),
            ("opened.time < ?", self.until.as_ref().map(Time::as_str)),
            (&after, self.starting_after.as_deref()),
        ];
        let conditions: String = filters
            .iter()
            .filter_map(|(test, value)| value.map(|_| format!(" AND {test}")))
            .collect();
        let sql = format!(
            "SELECT opened.action, opened.caller, opened.tool, opened.request_id,
                coalesce(ended.status, opened.status), opened.code, opened.reason, opened.digest,
                opened.time, iif(opened.status = 'denied', opened.time, ended.time)
             FROM records opened
             LEFT JOIN records ended ON ended.seq =
                (SELECT min(seq) FROM records WHERE action = opened.action AND seq > opened.seq)
             WHERE opened.status NOT IN ('executed', 'failed'){conditions}
             ORDER BY opened.seq {order} LIMIT {}",
            self.limit.map_or(-1, i64::from),
        );
        (sql, filters.iter().filter_map(|(_, value)| *value).collect())
    }
}

impl Ledger {
    /// The action of this id.
    pub fn action(&self, id: &str) -> Result<Option<Action>, Error> {
        Ok(self.actions(&Query { id: Some(id.into()), ..Query::default() })?.pop())
    }

    /// The actions that `query` asks for.
    pub fn actions(&self, query: &Query) -> Result<Vec<Action>, Error> {
        let mut actions = Vec::new();
        self.for_each(query, |action| {
            actions.push(action);
            Ok::<_, Error>(())
        })?;
        Ok(actions)
    }

    /// [`actions`](Self::actions) in constant memory. It stops at the first error of `visit`.
    pub fn for_each<E: From<Error>>(
        &self,
        query: &Query,
        mut visit: impl FnMut(Action) -> Result<(), E>,
    ) -> Result<(), E> {
        if let Some(id) = &query.starting_after
            && self.action(id)?.is_none()
        {
            return Err(self.error(format!("there is no action {}", toolvet::escaped(id))).into());
        }
        let (sql, values) = query.sql();
        self.pool.with(|connection| {
            let mut statement = connection.prepare_cached(&sql)?;
            let mut rows = statement.query(params_from_iter(values))?;
            while let Some(row) = rows.next()? {
                if let Err(stop) = visit(action(row)?) {
                    return Ok(Err(stop));
                }
            }
            Ok(Ok(()))
        })?
    }
}

fn action(row: &Row<'_>) -> Result<Action, Cause> {
    let edited = |_| "a record has an unknown status: `toolvet ledger verify` names it";
    Ok(Action {
        id: row.get(0)?,
        caller: row.get(1)?,
        tool: row.get(2)?,
        request_id: row.get(3)?,
        status: row.get::<_, String>(4)?.parse().map_err(edited)?,
        code: row.get(5)?,
        reason: row.get(6)?,
        digest: row.get(7)?,
        created_at: Time(row.get(8)?),
        sealed_at: row.get::<_, Option<_>>(9)?.map(Time),
    })
}
