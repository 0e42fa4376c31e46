//! A source on ClickHouse. An insert whose answer was lost can be repeated, so the table replaces equal rows,
//! counts read it with FINAL, and a page drops a row that equals the one before.

mod conditions;
mod http;

use std::time::{Instant, SystemTime, UNIX_EPOCH};

use futures_util::future::try_join_all;
use parking_lot::Mutex;
use uuid::Uuid;

use self::conditions::Bound;
pub use self::http::{ClickHouse, ClickHouseAccess};
use super::row::{Reader, put_bytes, put_length, put_nullable};
use super::{
    Buckets, Fault, Found, Leaf, MAX_FACET_VALUE_BYTES, PAGE_BYTES, Paging, Result, Row, Selection, Tally,
    Totals, VALUES_PER_FACET,
};

const COLUMNS: &str = "`key`, `value`, decoded_key, decoded_value, headers";
/// How the binary form of a JSON column says that a value is a string.
const STRING_TYPE: u8 = 0x15;
const ROWS_PER_PRUNE: i64 = 5_000_000;
/// Erasing writes whole parts again, so the next waits this many times as long as it took.
const REST_AFTER_ERASING: u32 = 20;

pub struct Table {
    server: ClickHouse,
    bare_name: String,
    name: String,
    ledgers: String,
    id: String,
    uuid: Option<Uuid>,
    erasure: Mutex<Erasure>,
}

/// A deletion only hides rows, until their parts are written again.
struct Erasure {
    is_owed: bool,
    not_before: Instant,
}

fn cut_short() -> Fault {
    Fault::Failed("ClickHouse's answer can't be read".into())
}

impl Table {
    pub(super) fn new(server: ClickHouse, name: &str, id: &str, uuid: Option<Uuid>) -> Self {
        let database = &server.database;
        let bare_name = format!("raw__{name}");
        let name = format!("`{database}`.{bare_name}");
        let ledgers = format!("`{database}`.weir_ledgers");
        let erasure = Mutex::new(Erasure { is_owed: true, not_before: Instant::now() });
        Self { server, bare_name, name, ledgers, id: id.to_owned(), uuid, erasure }
    }

    /// A condition that fails the query on a node that has another table of this name, or none.
    fn guard(&self) -> String {
        let check = |uuid| self.about_itself(&format!("throwIf(countIf(uuid = '{uuid}') = 0)"));
        self.uuid.map_or("1".into(), |uuid| format!("({}) = 0", check(uuid)))
    }

    fn blame(&self, fault: Fault) -> Fault {
        if fault == Fault::Absent && self.uuid.is_some() { Fault::Gone } else { fault }
    }

    async fn select(&self, sql: &str, parameters: &[String]) -> Result<Vec<u8>> {
        self.server.select(sql, parameters, |_| false).await.map_err(|fault| self.blame(fault))
    }

    /// Every column must be an integer of 64 bits.
    async fn numbers<const N: usize>(&self, sql: &str, parameters: &[String]) -> Result<Vec<[i64; N]>> {
        let answer = self.select(sql, parameters).await?;
        let (numbers, _) = answer.as_chunks::<8>();
        Ok(numbers.as_chunks::<N>().0.iter().map(|row| row.map(i64::from_le_bytes)).collect())
    }

    async fn one<const N: usize>(&self, sql: &str, parameters: &[String]) -> Result<[i64; N]> {
        self.numbers(sql, parameters).await?.pop().ok_or_else(cut_short)
    }

    fn about_itself(&self, columns: &str) -> String {
        format!(
            "SELECT {columns} FROM system.tables WHERE database = '{}' AND name = '{}'",
            self.server.database, self.bare_name
        )
    }

    fn stamp(&self) -> String {
        format!("Weir source {}, format 1", self.id)
    }

    /// None unless the node has a table that was made for this source.
    async fn own_uuid(&self) -> Result<Option<Uuid>> {
        let sql = format!("{} AND comment = {{p0:String}}", self.about_itself("toString(uuid)"));
        let answer = self.select(&sql, &[self.stamp()]).await?;
        Ok(Reader(&answer).bytes().and_then(|uuid| Uuid::try_parse_ascii(uuid).ok()))
    }

    pub(super) async fn create(&self) -> Result<Uuid> {
        if let Some(uuid) = self.uuid {
            return self.own_uuid().await?.filter(|found| *found == uuid).ok_or(Fault::Gone);
        }
        let Self { name, ledgers, .. } = self;
        let stamp = self.stamp();
        let durable = "fsync_after_insert = 1, fsync_part_directory = 1";
        let create_ledgers = format!(
            "CREATE TABLE IF NOT EXISTS {ledgers} (source String, written_at Int64, notes String)
            ENGINE = ReplacingMergeTree(written_at) ORDER BY source SETTINGS {durable}"
        );
        self.server.execute(create_ledgers).await?;
        // Of equal rows the first to land is kept, so a row never moves out of a cursor's range.
        let create_rows = format!(
            "CREATE TABLE IF NOT EXISTS {name} (
                generation Int32, `partition` Int32, `offset` Int64 CODEC(Delta, LZ4), `timestamp` Int64 \
             CODEC(Delta, LZ4),
                _replay_landed_at DateTime64(6, 'UTC') CODEC(Delta, LZ4), size Int64 CODEC(T64, LZ4),
                `key` Nullable(String), `value` Nullable(String), decoded_key Nullable(String), \
             decoded_value Nullable(String),
                headers Array(Tuple(name String, value Nullable(String))), fields JSON,
                _precedence UInt64 MATERIALIZED 9000000000000000 - toUnixTimestamp64Micro(_replay_landed_at) \
             CODEC(Delta, LZ4),
                INDEX by_offset `offset` TYPE minmax GRANULARITY 1
            ) ENGINE = ReplacingMergeTree(_precedence) PARTITION BY toMonday(_replay_landed_at)
            ORDER BY (`timestamp`, `offset`, `partition`, generation) SETTINGS {durable} COMMENT '{stamp}'"
        );
        self.server.execute(create_rows).await?;
        let foreign = || {
            Fault::Failed(format!(
                "ClickHouse already has a table {} that is not this source's, or its address leads to several nodes",
                self.bare_name
            ))
        };
        self.own_uuid().await?.ok_or_else(foreign)
    }

    pub(super) async fn destroy(&self) -> Result<()> {
        if self.own_uuid().await?.is_some() {
            self.server.execute(format!("DELETE FROM {} WHERE source = '{}'", self.ledgers, self.id)).await?;
            self.server.execute(format!("DROP TABLE IF EXISTS {} SYNC", self.name)).await?;
        }
        Ok(())
    }

    pub(super) async fn rewrite(&self, rows: Vec<Row>) -> Result<()> {
        let Some((timestamp, offset, partition, generation)) = rows.last().map(Row::sort_key) else {
            return Ok(());
        };
        let encoding = tokio::task::spawn_blocking(move || encode(&rows));
        let encoded = encoding.await.map_err(|fault| Fault::Failed(fault.to_string()))?;
        let into = format!(
            "{} (generation, `partition`, `offset`, `timestamp`, _replay_landed_at, size, {COLUMNS}, fields)",
            self.name
        );
        self.server.insert(&into, encoded).await.map_err(|fault| self.blame(fault))?;
        // An insert can't be guarded, so it may have gone to another node's table.
        let last = Selection {
            generation: Some(generation),
            partition: Some(partition),
            offsets: offset..=offset,
            times: timestamp..=timestamp,
            ..Selection::everything()
        };
        let sql = format!("SELECT count() FROM {} WHERE {} AND {}", self.name, last.ranges(), self.guard());
        if self.one(&sql, &[]).await? == [0] { Err(Fault::Gone) } else { Ok(()) }
    }

    /// Of equal rows that landed at the same time, a merge keeps the last to be inserted.
    pub(super) async fn settle(&self) -> Result<()> {
        self.server
            .execute(format!(
                "OPTIMIZE TABLE {} FINAL SETTINGS optimize_skip_merged_partitions = 1",
                self.name
            ))
            .await
    }

    pub(super) async fn append(&self, rows: Vec<Row>, checkpoint: Vec<u8>) -> Result<()> {
        self.rewrite(rows).await?;
        let mut notes = Vec::new();
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        put_bytes(&mut notes, self.id.as_bytes());
        notes.extend((now.as_micros() as i64).to_le_bytes());
        put_bytes(&mut notes, &checkpoint);
        self.server.insert(&self.ledgers, notes).await.map_err(|fault| self.blame(fault))
    }

    pub(super) async fn checkpoint(&self) -> Result<Option<Vec<u8>>> {
        let sql = format!(
            "SELECT notes FROM {} WHERE source = {{p0:String}} AND {} ORDER BY written_at DESC LIMIT 1",
            self.ledgers,
            self.guard()
        );
        Ok(Reader(&self.select(&sql, std::slice::from_ref(&self.id)).await?).bytes().map(Vec::from))
    }

    pub(super) async fn last_offsets(&self, generation: i32) -> Result<Vec<(i32, i64)>> {
        let sql = format!(
            "SELECT toInt64(`partition`), max(`offset`) FROM {} WHERE generation = {generation} AND {} GROUP BY `partition`",
            self.name,
            self.guard()
        );
        Ok(self
            .numbers(&sql, &[])
            .await?
            .into_iter()
            .map(|[partition, offset]| (partition as i32, offset))
            .collect())
    }

    pub(super) async fn last_landed_at(&self) -> Result<i64> {
        self.one(&format!("SELECT max(_replay_landed_at) FROM {} WHERE {}", self.name, self.guard()), &[])
            .await
            .map(|[at]| at)
    }

    pub(super) async fn totals(&self) -> Result<Totals> {
        let stored = self.about_itself("sum(total_bytes)");
        let sql = format!(
            "SELECT count(), sum(size), toInt64(coalesce(({stored}), 0)) FROM {} FINAL WHERE {}",
            self.name,
            self.guard()
        );
        self.one(&sql, &[]).await.map(|[rows, record_bytes, stored_bytes]| Totals {
            rows,
            record_bytes,
            stored_bytes,
        })
    }

    pub(super) async fn count_beyond(&self, landed_before: i64, max_bytes: i64) -> Result<i64> {
        let summed = format!(
            "SELECT _replay_landed_at AS at, sum(size) OVER (ORDER BY at DESC ROWS UNBOUNDED PRECEDING) AS kept
            FROM {} FINAL WHERE {}",
            self.name, self.guard()
        );
        let is_old = format!("at < fromUnixTimestamp64Micro(toInt64({}))", landed_before.max(0));
        let sql = format!("SELECT count() FROM ({summed}) WHERE {is_old} OR kept > {max_bytes}");
        self.one(&sql, &[]).await.map(|[count]| count)
    }

    pub(super) async fn prune(&self, landed_before: i64, max_bytes: i64) -> Result<bool> {
        let excess = if max_bytes == i64::MAX { 0 } else { self.totals().await?.record_bytes - max_bytes };
        let name = &self.name;
        let mut cut = landed_before;
        let mut count = 0;
        if excess > 0 {
            let oldest = format!(
                "SELECT _replay_landed_at AS at, size FROM {name} FINAL ORDER BY at LIMIT {ROWS_PER_PRUNE}"
            );
            let summed = format!(
                "SELECT at, sum(size) OVER (ORDER BY at ROWS UNBOUNDED PRECEDING) - size AS earlier FROM \
                 ({oldest})"
            );
            let [last, rows] = self
                .one(&format!("SELECT max(at), count() FROM ({summed}) WHERE earlier < {excess}"), &[])
                .await?;
            cut = cut.max(last + 1);
            count = rows;
        }
        let is_old = format!("_replay_landed_at < fromUnixTimestamp64Micro(toInt64({}))", cut.max(0));
        if !self
            .numbers::<1>(&format!("SELECT size FROM {name} WHERE {is_old} LIMIT 1"), &[])
            .await?
            .is_empty()
        {
            self.server.execute(format!("DELETE FROM {name} WHERE {is_old}")).await?;
            self.erasure.lock().is_owed = true;
        }
        if count < ROWS_PER_PRUNE {
            self.erase().await?;
        }
        Ok(count < ROWS_PER_PRUNE)
    }

    async fn erase(&self) -> Result<()> {
        let began = Instant::now();
        if !matches!(*self.erasure.lock(), Erasure { is_owed: true, not_before } if not_before <= began) {
            return Ok(());
        }
        let erased = self
            .server
            .execute(format!("ALTER TABLE {} APPLY DELETED MASK SETTINGS mutations_sync = 1", self.name))
            .await;
        *self.erasure.lock() =
            Erasure { is_owed: erased.is_err(), not_before: began + began.elapsed() * REST_AFTER_ERASING };
        erased
    }

    pub(super) async fn count(&self, selection: Selection) -> Result<i64> {
        let sql = format!("SELECT count() FROM {} FINAL WHERE {}", self.name, self.within(selection));
        self.one(&sql, &[]).await.map(|[count]| count)
    }

    /// All of the selection but its predicate.
    fn within(&self, selection: Selection) -> String {
        let ranges = selection.ranges();
        format!(
            "{ranges}{} AND {}",
            Bound::default().rest_of(&Selection { predicate: None, ..selection }),
            self.guard()
        )
    }

    pub(super) async fn page(&self, selection: Selection, paging: Paging) -> Result<Found> {
        let mut bound = Bound::default();
        let (ranges, order) = paging.clauses(&selection);
        let rest = bound.rest_of(&selection);
        let limit = paging.limit + 1;
        let numbers = "`timestamp`, `offset`, toInt64(`partition`), toInt64(generation), _replay_landed_at";
        let sql = format!(
            "SELECT {numbers}, {COLUMNS} FROM {} WHERE {ranges}{rest} AND {} ORDER BY {order} LIMIT {limit}",
            self.name,
            self.guard()
        );
        let answer =
            self.server.select(&sql, &bound.0, fills_page).await.map_err(|fault| self.blame(fault))?;
        let mut reader = Reader(&answer);
        let mut whole = 0;
        let mut rows = Vec::from_iter(std::iter::from_fn(|| {
            decode(&mut reader).inspect(|_| whole = answer.len() - reader.0.len())
        }));
        let has_more = rows.len() == limit || whole < answer.len() || fills_page(&answer);
        rows.dedup_by_key(|row| row.sort_key());
        rows.truncate(paging.limit);
        let resume_after =
            has_more.then(|| rows.last().map(Row::sort_key).ok_or_else(cut_short)).transpose()?;
        Ok(Found { rows, resume_after })
    }

    pub(super) async fn time_span(&self, selection: Selection) -> Result<Option<(i64, i64)>> {
        let sql = format!(
            "SELECT count(), min(`timestamp`), max(`timestamp`) FROM {} WHERE {}",
            self.name,
            self.within(selection)
        );
        self.one(&sql, &[]).await.map(|[count, least, most]| (count > 0).then_some((least, most)))
    }

    /// One query a facet. The first also counts by time, which spares a pass over the table.
    pub(super) async fn tally(
        &self,
        selection: Selection,
        paths: Vec<Vec<String>>,
        buckets: Buckets,
    ) -> Result<Tally> {
        let Buckets { start, step, count } = buckets;
        let end = start.saturating_add(step.saturating_mul(count as i64));
        let bucket = format!(
            "toInt64(if(`timestamp` >= {start} AND `timestamp` < {end}, intDiv(`timestamp` - {start}, \
             {step}), {count}))"
        );
        let selection = &selection;
        let bucket = &bucket;
        let counting = (0..paths.len().max(1)).map(|index| {
            let mut bound = Bound::default();
            let field = paths.get(index).map_or("''".into(), |path| bound.field(path));
            let value = format!(
                "if(length({field}) - startsWith({field}, '\"') <= {MAX_FACET_VALUE_BYTES}, \
                 assumeNotNull({field}), '')"
            );
            let sets = if index == 0 { "(bucket), (shown)" } else { "(shown), ()" };
            // Equal rows are equal in all that is tested here, so testing before FINAL is safe.
            let sql = format!(
                "SELECT toInt64(grouping(shown)) AS is_by_time, {bucket}, count() AS found, shown
                FROM (SELECT {expression} AS bucket, {value} AS shown FROM {} FINAL PREWHERE {}{} WHERE {})
                GROUP BY GROUPING SETS ({sets}) ORDER BY found DESC, shown LIMIT {} BY is_by_time",
                self.name,
                selection.ranges().replacen('1', "generation >= 0", 1),
                bound.rest_of(selection),
                self.guard(),
                count.max(VALUES_PER_FACET) + 1,
                expression = bucket,
                bucket = if index == 0 { "bucket" } else { "toInt64(0)" },
            );
            async move { self.select(&sql, &bound.0).await }
        });
        let mut tally =
            Tally { histogram: vec![0; count], facets: vec![Vec::new(); paths.len()], ..Tally::default() };
        for (index, answer) in try_join_all(counting).await?.iter().enumerate() {
            let mut reader = Reader(answer);
            while let (Some(is_by_time), Some(bucket), Some(found), Some(shown)) =
                (reader.number(), reader.number(), reader.number(), reader.bytes())
            {
                if is_by_time == 1 && index == 0 {
                    tally.matches += found;
                    tally.histogram.get_mut(bucket as usize).into_iter().for_each(|count| *count = found);
                } else if let Some(facet) = tally
                    .facets
                    .get_mut(index)
                    .filter(|facet| !shown.is_empty() && facet.len() < VALUES_PER_FACET)
                {
                    let shown = String::from_utf8_lossy(shown);
                    facet.push((
                        shown
                            .strip_prefix('"')
                            .map_or_else(|| Leaf::Other(shown.to_string()), |text| Leaf::Text(text.into())),
                        found,
                    ));
                }
            }
        }
        Ok(tally)
    }
}

/// A page has at least one whole row, however large.
fn fills_page(answer: &[u8]) -> bool {
    let mut reader = Reader(answer);
    let mut pass_row = || {
        (0..5).try_for_each(|_| reader.number().map(drop))?;
        (0..4).try_for_each(|_| reader.nullable().map(drop))?;
        reader.packed_headers()
    };
    answer.len() >= PAGE_BYTES && pass_row().is_some()
}

fn encode(rows: &[Row]) -> Vec<u8> {
    let mut out = Vec::with_capacity(rows.iter().map(|row| 2 * row.size() + 100).sum());
    let mut fields = Vec::new();
    for row in rows {
        [row.generation, row.partition].into_iter().for_each(|number| out.extend(number.to_le_bytes()));
        [row.offset, row.timestamp, row.landed_at, row.size() as i64]
            .into_iter()
            .for_each(|number| out.extend(number.to_le_bytes()));
        let view = row.view();
        let mut count = 0;
        view.bytes
            .into_iter()
            .chain(view.decoded.map(|json| json.map(str::as_bytes)))
            .for_each(|bytes| put_nullable(&mut out, bytes));
        out.extend_from_slice(&row.packed_headers);
        view.flatten(&mut |name, field| {
            let quote = matches!(field, Leaf::Text(_)).then_some(b'"');
            put_bytes(&mut fields, name.as_bytes());
            fields.push(STRING_TYPE);
            put_length(&mut fields, quote.iter().len() + field.written().len());
            fields.extend(quote);
            fields.extend_from_slice(field.written().as_bytes());
            count += 1;
        });
        put_length(&mut out, count);
        out.append(&mut fields);
    }
    out
}

pub(super) fn decode(reader: &mut Reader) -> Option<Row> {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Some(Row {
        timestamp: reader.number()?,
        offset: reader.number()?,
        partition: reader.number()? as i32,
        generation: reader.number()? as i32,
        landed_at: reader.number()?,
        key: reader.nullable()?.map(Vec::from),
        value: reader.nullable()?.map(Vec::from),
        decoded_key: reader.nullable()?.map(text),
        decoded_value: reader.nullable()?.map(text),
        packed_headers: reader.packed_headers()?.into(),
    })
}
