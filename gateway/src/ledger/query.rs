//! Reading actions back.

use super::error::{Cause, Error};
use super::store::{Cell, INDEXED_CALLER, PAGE_ROWS};
use super::{Action, Ledger, Status, Time};

/// The most records that one statement searches. It keeps each statement short, however large the
/// ledger is and however few actions match.
const SEARCHED_ROWS: i64 = 5 * PAGE_ROWS;

/// Which actions to read. The default is all of them, the oldest first.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Query {
    /// Only the action of this id.
    pub id: Option<String>,
    /// Only the actions of this caller.
    pub caller: Option<String>,
    /// Only calls of this tool name.
    pub tool: Option<String>,
    /// Only those with this status.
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
    /// The statement that finds up to `limit` actions whose first record is in a range, and the
    /// values of its parameters.
    fn statement(&self, table: &str, range: [i64; 2], limit: i64) -> (String, Vec<Cell<'_>>) {
        let caller = format!(
            "opened.caller = ? AND substr(opened.caller, 1, {INDEXED_CALLER}) = \
             substr(?, 1, {INDEXED_CALLER})"
        );
        let filters = [
            ("opened.action = ?", self.id.as_deref()),
            (&caller, self.caller.as_deref()),
            ("opened.tool = ?", self.tool.as_deref()),
            ("coalesce(ended.status, opened.status) = ?", self.status.map(Status::as_str)),
            ("opened.time >= ?", self.since.as_ref().map(Time::as_str)),
            ("opened.time < ?", self.until.as_ref().map(Time::as_str)),
        ];
        let mut values = Vec::from(range.map(Cell::Integer));
        let mut conditions = String::new();
        for (condition, value) in filters {
            if let Some(value) = value {
                values.push(Cell::Text(value.into()));
                conditions += " AND ";
                conditions += &condition.replace('?', &format!("${}", values.len()));
            }
        }
        let order = if self.newest_first { "DESC" } else { "ASC" };
        let sql = format!(
            "SELECT opened.seq, opened.action, opened.caller, opened.tool, opened.request_id,
                coalesce(ended.status, opened.status), opened.code, opened.reason, opened.digest,
                opened.time, CASE opened.status WHEN 'denied' THEN opened.time ELSE ended.time END
             FROM {table} opened
             LEFT JOIN {table} ended ON ended.seq =
                (SELECT min(seq) FROM {table} WHERE action = opened.action AND seq > opened.seq)
             WHERE opened.seq BETWEEN $1 AND $2
                AND opened.status NOT IN ('executed', 'failed'){conditions}
             ORDER BY opened.seq {order} LIMIT {limit}"
        );
        (sql, values)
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

    /// Visits the actions that `query` asks for, in constant memory. It stops at the first error
    /// that `visit` returns.
    pub fn for_each<E: From<Error>>(
        &self,
        query: &Query,
        mut visit: impl FnMut(Action) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut cursor = Some(self.start_of(query).map_err(|cause| self.error(cause))?);
        let mut remaining = query.limit.map_or(i64::MAX, i64::from);
        while let Some(after) = cursor.filter(|_| remaining > 0) {
            let page;
            (page, cursor) = self
                .page(query, after, remaining.min(PAGE_ROWS))
                .map_err(|cause| self.error(cause))?;
            remaining -= page.len() as i64;
            page.into_iter().try_for_each(&mut visit)?;
        }
        Ok(())
    }

    /// The `seq` after which the query starts, in the query's order.
    fn start_of(&self, query: &Query) -> Result<i64, Cause> {
        let Some(id) = &query.starting_after else {
            return Ok(if query.newest_first { i64::MAX } else { i64::MIN });
        };
        let sql = format!("SELECT min(seq) FROM {} WHERE action = $1", self.store.table());
        let seq = self.store.select_integer(&sql, &[Cell::Text(id.into())])?;
        seq.ok_or_else(|| format!("there is no action {}", toolvet::escaped(id)).into())
    }

    /// Up to `limit` actions that follow the `seq` in `after`, and the `seq` to continue after.
    fn page(
        &self,
        query: &Query,
        after: i64,
        limit: i64,
    ) -> Result<(Vec<Action>, Option<i64>), Cause> {
        let table = self.store.table();
        let (nearest, beyond, direction) =
            if query.newest_first { ("max", "<", -1) } else { ("min", ">", 1) };
        let (start, end) = if query.id.is_some() {
            // The index finds an id at once, so one statement can search the whole ledger.
            (after.saturating_add(direction), direction * i64::MAX)
        } else {
            let sql = format!("SELECT {nearest}(seq) FROM {table} WHERE seq {beyond} $1");
            let Some(start) = self.store.select_integer(&sql, &[Cell::Integer(after)])? else {
                return Ok((Vec::new(), None));
            };
            (start, start.saturating_add(direction * SEARCHED_ROWS))
        };
        let (sql, values) = query.statement(table, [start.min(end), start.max(end)], limit);
        let (mut actions, mut last) = (Vec::new(), end);
        self.store.select(&sql, &values, &mut |row| {
            let edited = "a record was edited: `toolvet ledger verify` names it";
            let (seq, action) = read_action(row).ok_or(edited)?;
            actions.push(action);
            if actions.len() as i64 == limit {
                last = seq;
            }
            Ok(())
        })?;
        Ok((actions, query.id.is_none().then_some(last)))
    }
}

fn read_action(row: &[Cell<'_>]) -> Option<(i64, Action)> {
    let text = |column: usize| row[column].text().map(String::from);
    let action = Action {
        id: text(1)?,
        caller: text(2)?,
        tool: text(3)?,
        request_id: text(4)?,
        status: row[5].text()?.parse().ok()?,
        code: text(6),
        reason: text(7),
        digest: text(8),
        created_at: Time(text(9)?),
        sealed_at: text(10).map(Time),
    };
    Some((row[0].integer()?, action))
}
