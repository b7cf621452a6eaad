//! Sums of products of values, such as `y * width + x - 1`, in arithmetic that never wraps.

use smallvec::{SmallVec, smallvec};

use super::interval::Interval;
use super::values::Value;

const MAX_TERMS: usize = 10;
const MAX_DEGREE: usize = 3;
const MAX_COEFFICIENT: i128 = 1 << 80;

/// Its operations give `None` where the result would be too large to be worth having.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Polynomial {
    /// Sorted by their factors, which all differ. No coefficient is zero.
    pub terms: Vec<Term>,
    pub constant: i128,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    pub coefficient: i128,
    /// Sorted. They are called *atoms*: the polynomial does not look inside them.
    pub factors: SmallVec<[Value; MAX_DEGREE]>,
}

impl Polynomial {
    pub fn number(constant: i128) -> Self {
        Self { terms: Vec::new(), constant }
    }

    pub fn atom(value: Value) -> Self {
        Self { terms: vec![Term { coefficient: 1, factors: smallvec![value] }], constant: 0 }
    }

    pub fn as_number(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn atoms(&self) -> impl Iterator<Item = Value> + '_ {
        self.terms.iter().flat_map(|term| &term.factors).copied()
    }

    pub fn offset(&self, amount: i128) -> Self {
        Self { terms: self.terms.clone(), constant: self.constant + amount }
    }

    pub fn negated(&self) -> Self {
        let negate = |term: &Term| Term { coefficient: -term.coefficient, factors: term.factors.clone() };
        Self { terms: self.terms.iter().map(negate).collect(), constant: -self.constant }
    }

    pub fn plus(&self, other: &Self) -> Option<Self> {
        Self::sum(self.parts().chain(other.parts()).collect())
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus(&other.negated())
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let product = |a: &Term, mut b: Term| {
            b.factors.extend_from_slice(&a.factors);
            b.factors.sort_unstable();
            Some(Term { coefficient: a.coefficient.checked_mul(b.coefficient)?, factors: b.factors })
        };
        Self::sum(self.parts().flat_map(|a| other.parts().map(move |b| product(&a, b))).collect::<Option<_>>()?)
    }

    pub fn scaled(&self, factor: i128) -> Option<Self> {
        self.times(&Self::number(factor))
    }

    /// Gives `factor` and `rest` such that it is `atom * factor + rest`, and `rest` has no `atom`.
    pub fn split(&self, atom: Value) -> Option<(Self, Self)> {
        let (mut factor, mut rest) = (Vec::new(), Vec::new());
        for mut term in self.parts() {
            match term.factors.iter().position(|&other| other == atom) {
                Some(position) => {
                    term.factors.remove(position);
                    factor.push(term);
                }
                None => rest.push(term),
            }
        }
        Self::sum(factor).zip(Self::sum(rest))
    }

    pub fn range(&self, range_of: impl Fn(Value) -> Interval) -> Interval {
        self.terms.iter().fold(Interval::exactly(self.constant), |sum, term| sum.plus(term.range(&range_of)))
    }

    /// Its terms, and the constant as one with no factors.
    fn parts(&self) -> impl Iterator<Item = Term> + '_ {
        let constant = (self.constant != 0).then(|| Term { coefficient: self.constant, factors: SmallVec::new() });
        self.terms.iter().cloned().chain(constant)
    }

    fn sum(mut terms: Vec<Term>) -> Option<Self> {
        let is_small = |term: &Term| term.coefficient.unsigned_abs() <= MAX_COEFFICIENT.unsigned_abs();
        terms.iter().all(|term| is_small(term) && term.factors.len() <= MAX_DEGREE).then_some(())?;
        terms.sort_by(|a, b| a.factors.cmp(&b.factors));
        terms.dedup_by(|next, kept| {
            let is_alike = next.factors == kept.factors;
            kept.coefficient += if is_alike { next.coefficient } else { 0 };
            is_alike
        });
        let constant = terms.first().filter(|term| term.factors.is_empty()).map_or(0, |term| term.coefficient);
        terms.retain(|term| term.coefficient != 0 && !term.factors.is_empty());
        (terms.len() <= MAX_TERMS).then_some(Self { terms, constant })
    }
}

impl Term {
    pub fn range(&self, range_of: impl Fn(Value) -> Interval) -> Interval {
        self.factors.iter().fold(Interval::exactly(self.coefficient), |product, &atom| product.times(range_of(atom)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_sums_are_one_polynomial() {
        let (x, y) = (Polynomial::atom(Value(0)), Polynomial::atom(Value(1)));
        let product = x.plus(&y).unwrap().times(&x.minus(&y).unwrap()).unwrap();
        assert_eq!(Some(&product), x.times(&x).unwrap().minus(&y.times(&y).unwrap()).as_ref());
        assert_eq!(x.offset(3).minus(&x).unwrap().as_number(), Some(3));
        assert_eq!(product.times(&product), None);
    }

    #[test]
    fn a_split_takes_out_one_factor() {
        let (x, y) = (Polynomial::atom(Value(0)), Polynomial::atom(Value(1)));
        let factor = x.plus(&y).unwrap().offset(2);
        let whole = x.times(&factor).unwrap().plus(&y.offset(-1)).unwrap();
        assert_eq!(whole.split(Value(0)), Some((factor, y.offset(-1))));
    }
}
