//! A value for each partition of a topic. There is one of these for every group on every topic, so it is a
//! plain list: a tree would take twice the memory.

/// The entries are sorted by partition number.
pub struct ByPartition<T>(Vec<(i32, T)>);

impl<T> ByPartition<T> {
    pub fn get(&self, partition: i32) -> Option<&T> {
        Some(&self.0[self.index_of(partition).ok()?].1)
    }

    pub fn get_or(&mut self, partition: i32, new: impl FnOnce() -> T) -> &mut T {
        let index = self.index_of(partition).unwrap_or_else(|index| {
            self.0.insert(index, (partition, new()));
            index
        });
        &mut self.0[index].1
    }

    pub fn remove(&mut self, partition: i32) {
        if let Ok(index) = self.index_of(partition) {
            self.0.remove(index);
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|(_, value)| value)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(|(_, value)| value)
    }

    pub fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit();
    }

    pub fn into_entries(self) -> Vec<(i32, T)> {
        self.0
    }

    fn index_of(&self, partition: i32) -> Result<usize, usize> {
        // Partitions are numbered from 0, and most of the time all of them are here.
        let direct = usize::try_from(partition)
            .ok()
            .filter(|index| self.0.get(*index).is_some_and(|entry| entry.0 == partition));
        direct.map_or_else(|| self.0.binary_search_by_key(&partition, |entry| entry.0), Ok)
    }
}

impl<T> Default for ByPartition<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// The entries must already be sorted by partition number.
impl<T> FromIterator<(i32, T)> for ByPartition<T> {
    fn from_iter<I: IntoIterator<Item = (i32, T)>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}
