//! Many short lists in one allocation, such as the edges of a large graph.

use std::ops::Index;

/// Indexed by the number of a list.
pub struct Lists<T> {
    /// Where each list starts in `items`, and then where the last ends.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Each item comes with the number of its list, and keeps its order there.
    pub fn of(count: usize, entries: &[(u32, T)]) -> Self {
        let mut starts = vec![0; count + 1];
        entries.iter().for_each(|&(list, _)| starts[list as usize] += 1);
        (1..=count).for_each(|list| starts[list] += starts[list - 1]);
        let mut items = entries.first().map_or(Vec::new(), |&(_, any)| vec![any; entries.len()]);
        for &(list, item) in entries.iter().rev() {
            starts[list as usize] -= 1;
            items[starts[list as usize] as usize] = item;
        }
        Self { starts, items }
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        (0..self.starts.len() - 1).map(|list| &self[list])
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    fn index(&self, list: usize) -> &[T] {
        &self.items[self.starts[list] as usize..self.starts[list + 1] as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_keep_their_order() {
        let lists = Lists::of(4, &[(2, 'a'), (0, 'b'), (2, 'c')]);
        assert_eq!(Vec::from_iter(lists.iter().map(String::from_iter)), ["b", "", "ac", ""]);
        assert_eq!(Lists::<char>::of(1, &[])[0], []);
    }
}
