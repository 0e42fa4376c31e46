//! A source on ClickHouse. An insert whose answer was lost can be repeated, so the table replaces equal rows,
//! counts read it with FINAL, and a page drops a row that equals the one before.

mod conditions;
mod http;

use std::time::{SystemTime, UNIX_EPOCH};

use futures_util::future::try_join_all;

use self::conditions::Bound;
pub use self::http::ClickHouse;
use super::row::{Reader, put_bytes, put_length, put_nullable};
use super::{
    Buckets, Fault, Found, LONGEST_FACET_VALUE, Leaf, Paging, Result, Row, Selection, Tally, Totals,
    VALUES_A_FACET,
};

const COLUMNS: &str = "`key`, `value`, decoded_key, decoded_value, headers";
/// How the binary form of a JSON column says that a value is a string.
const STRING_TYPE: u8 = 0x15;
const ROWS_A_PRUNE: i64 = 5_000_000;

pub struct Table {
    server: ClickHouse,
    bare_name: String,
    name: String,
    ledgers: String,
    id: String,
}

fn cut_short() -> Fault {
    Fault::Failed("ClickHouse's answer can't be read".into())
}

impl Table {
    pub(super) fn new(server: ClickHouse, name: &str, id: &str) -> Self {
        let (database, bare_name) = (&server.database, format!("raw__{name}"));
        let (name, ledgers) = (format!("`{database}`.{bare_name}"), format!("`{database}`.weir_ledgers"));
        Self { server, bare_name, name, ledgers, id: id.to_owned() }
    }

    /// Every column must be an integer of 64 bits.
    async fn numbers<const N: usize>(&self, sql: &str, parameters: &[String]) -> Result<Vec<[i64; N]>> {
        let answer = self.server.select(sql, parameters).await?;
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

    async fn is_its_own(&self) -> Result<bool> {
        Ok(self.one(&self.about_itself("countIf(comment = {p0:String})"), &[self.stamp()]).await? == [1])
    }

    pub(super) async fn create(&self) -> Result<()> {
        let (Self { name, ledgers, .. }, stamp) = (self, self.stamp());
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
                "ClickHouse already has a table {}, which is not this source's",
                self.bare_name
            ))
        };
        self.is_its_own().await?.then_some(()).ok_or_else(foreign)
    }

    pub(super) async fn destroy(&self) -> Result<()> {
        if self.is_its_own().await? {
            self.server.execute(format!("DELETE FROM {} WHERE source = '{}'", self.ledgers, self.id)).await?;
            self.server.execute(format!("DROP TABLE IF EXISTS {} SYNC", self.name)).await?;
        }
        Ok(())
    }

    pub(super) async fn append(&self, rows: Vec<Row>, ledger: Vec<u8>) -> Result<()> {
        if !rows.is_empty() {
            let encoding = tokio::task::spawn_blocking(move || encode(&rows));
            let encoded = encoding.await.map_err(|fault| Fault::Failed(fault.to_string()))?;
            let into = format!(
                "{} (generation, `partition`, `offset`, `timestamp`, _replay_landed_at, size, {COLUMNS}, \
                 fields)",
                self.name
            );
            self.server.insert(&into, encoded).await?;
        }
        let (mut notes, now) = (Vec::new(), SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default());
        put_bytes(&mut notes, self.id.as_bytes());
        notes.extend((now.as_micros() as i64).to_le_bytes());
        put_bytes(&mut notes, &ledger);
        self.server.insert(&self.ledgers, notes).await
    }

    pub(super) async fn ledger(&self) -> Result<Option<Vec<u8>>> {
        let sql = format!(
            "SELECT notes FROM {} WHERE source = {{p0:String}} ORDER BY written_at DESC LIMIT 1",
            self.ledgers
        );
        Ok(Reader(&self.server.select(&sql, std::slice::from_ref(&self.id)).await?).bytes().map(Vec::from))
    }

    pub(super) async fn last_offsets(&self, generation: i32) -> Result<Vec<(i32, i64)>> {
        let sql = format!(
            "SELECT toInt64(`partition`), max(`offset`) FROM {} WHERE generation = {generation} GROUP BY \
             `partition`",
            self.name
        );
        Ok(self
            .numbers(&sql, &[])
            .await?
            .into_iter()
            .map(|[partition, offset]| (partition as i32, offset))
            .collect())
    }

    pub(super) async fn last_landed_at(&self) -> Result<i64> {
        self.one(&format!("SELECT max(_replay_landed_at) FROM {}", self.name), &[]).await.map(|[at]| at)
    }

    pub(super) async fn totals(&self) -> Result<Totals> {
        let stored = self.about_itself("sum(total_bytes)");
        let sql =
            format!("SELECT count(), sum(size), toInt64(coalesce(({stored}), 0)) FROM {} FINAL", self.name);
        self.one(&sql, &[]).await.map(|[rows, record_bytes, stored_bytes]| Totals {
            rows,
            record_bytes,
            stored_bytes,
        })
    }

    pub(super) async fn count_beyond(&self, landed_before: i64, most_bytes: i64) -> Result<i64> {
        let summed = format!(
            "SELECT _replay_landed_at AS at, sum(size) OVER (ORDER BY at DESC ROWS UNBOUNDED PRECEDING) AS kept
            FROM {} FINAL",
            self.name
        );
        let is_old = format!("at < fromUnixTimestamp64Micro(toInt64({}))", landed_before.max(0));
        let sql = format!("SELECT count() FROM ({summed}) WHERE {is_old} OR kept > {most_bytes}");
        self.one(&sql, &[]).await.map(|[count]| count)
    }

    pub(super) async fn prune(&self, landed_before: i64, most_bytes: i64) -> Result<bool> {
        let excess = if most_bytes == i64::MAX { 0 } else { self.totals().await?.record_bytes - most_bytes };
        let (name, mut cut, mut count) = (&self.name, landed_before, 0);
        if excess > 0 {
            let oldest = format!(
                "SELECT _replay_landed_at AS at, size FROM {name} FINAL ORDER BY at LIMIT {ROWS_A_PRUNE}"
            );
            let summed = format!(
                "SELECT at, sum(size) OVER (ORDER BY at ROWS UNBOUNDED PRECEDING) - size AS earlier FROM \
                 ({oldest})"
            );
            let [last, rows] = self
                .one(&format!("SELECT max(at), count() FROM ({summed}) WHERE earlier < {excess}"), &[])
                .await?;
            (cut, count) = (cut.max(last + 1), rows);
        }
        let is_old = format!("_replay_landed_at < fromUnixTimestamp64Micro(toInt64({}))", cut.max(0));
        if !self
            .numbers::<1>(&format!("SELECT size FROM {name} WHERE {is_old} LIMIT 1"), &[])
            .await?
            .is_empty()
        {
            self.server.execute(format!("DELETE FROM {name} WHERE {is_old}")).await?;
        }
        Ok(count < ROWS_A_PRUNE)
    }

    pub(super) async fn page(&self, selection: Selection, paging: Paging) -> Result<Found> {
        let (mut bound, (ranges, order)) = (Bound::default(), paging.clauses(&selection));
        let (rest, limit) = (bound.rest_of(&selection), paging.limit + 1);
        let numbers = "`timestamp`, `offset`, toInt64(`partition`), toInt64(generation), _replay_landed_at";
        let sql = format!(
            "SELECT {numbers}, {COLUMNS} FROM {} WHERE {ranges}{rest} ORDER BY {order} LIMIT {limit}",
            self.name
        );
        let answer = self.server.select(&sql, &bound.0).await?;
        let (mut reader, mut whole) = (Reader(&answer), 0);
        let mut rows = Vec::from_iter(std::iter::from_fn(|| {
            decode(&mut reader).inspect(|_| whole = answer.len() - reader.0.len())
        }));
        let has_more = rows.len() == limit || whole < answer.len();
        rows.dedup_by_key(|row| row.sort_key());
        rows.truncate(paging.limit);
        let resume_after =
            has_more.then(|| rows.last().map(Row::sort_key).ok_or_else(cut_short)).transpose()?;
        Ok(Found { rows, resume_after })
    }

    pub(super) async fn time_span(&self, selection: Selection) -> Result<Option<(i64, i64)>> {
        let (ranges, landed) =
            (selection.ranges(), Bound::default().rest_of(&Selection { predicate: None, ..selection }));
        let sql = format!(
            "SELECT count(), min(`timestamp`), max(`timestamp`) FROM {} WHERE {ranges}{landed}",
            self.name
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
        let (selection, bucket) = (&selection, &bucket);
        let counting = (0..paths.len().max(1)).map(|index| {
            let mut bound = Bound::default();
            let field = paths.get(index).map_or("''".into(), |path| bound.field(path));
            let value = format!(
                "if(length({field}) - startsWith({field}, '\"') <= {LONGEST_FACET_VALUE}, \
                 assumeNotNull({field}), '')"
            );
            let sets = if index == 0 { "(bucket), (shown)" } else { "(shown), ()" };
            // Equal rows are equal in all that is tested here, so testing before FINAL is safe.
            let sql = format!(
                "SELECT toInt64(grouping(shown)) AS is_by_time, {bucket}, count() AS found, shown
                FROM (SELECT {expression} AS bucket, {value} AS shown FROM {} FINAL PREWHERE {}{})
                GROUP BY GROUPING SETS ({sets}) ORDER BY found DESC, shown LIMIT {} BY is_by_time",
                self.name,
                selection.ranges().replacen('1', "generation >= 0", 1),
                bound.rest_of(selection),
                count.max(VALUES_A_FACET) + 1,
                expression = bucket,
                bucket = if index == 0 { "bucket" } else { "toInt64(0)" },
            );
            async move { self.server.select(&sql, &bound.0).await }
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
                    .filter(|facet| !shown.is_empty() && facet.len() < VALUES_A_FACET)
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

fn encode(rows: &[Row]) -> Vec<u8> {
    let (mut out, mut fields) =
        (Vec::with_capacity(rows.iter().map(|row| 2 * row.size() + 100).sum()), Vec::new());
    for row in rows {
        [row.generation, row.partition].into_iter().for_each(|number| out.extend(number.to_le_bytes()));
        [row.offset, row.timestamp, row.landed_at, row.size() as i64]
            .into_iter()
            .for_each(|number| out.extend(number.to_le_bytes()));
        let (view, mut count) = (row.view(), 0);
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
