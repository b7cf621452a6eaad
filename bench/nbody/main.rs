//! A star and five planets under gravity, for SIZE time steps.

use std::ops::{Add, Mul, Sub};

const PLANETS: u32 = 5;
const DT: f64 = 0.001;

#[derive(Clone, Copy, Default)]
struct Vec3(f64, f64, f64);

impl Add for Vec3 {
    type Output = Self;
    fn add(self, o: Self) -> Self {
        Vec3(self.0 + o.0, self.1 + o.1, self.2 + o.2)
    }
}

impl Sub for Vec3 {
    type Output = Self;
    fn sub(self, o: Self) -> Self {
        Vec3(self.0 - o.0, self.1 - o.1, self.2 - o.2)
    }
}

impl Mul<f64> for Vec3 {
    type Output = Self;
    fn mul(self, k: f64) -> Self {
        Vec3(self.0 * k, self.1 * k, self.2 * k)
    }
}

impl Vec3 {
    fn square(self) -> f64 {
        self.0 * self.0 + self.1 * self.1 + self.2 * self.2
    }
}

struct Body {
    pos: Vec3,
    vel: Vec3,
    mass: f64,
}

/// The k-th planet, on a nearly circular orbit.
fn planet(k: f64) -> Body {
    let radius = 0.5 + 0.5 * k * k;
    let t = 0.6 * k;
    let cos = (1.0 - t * t) / (1.0 + t * t);
    let sin = 2.0 * t / (1.0 + t * t);
    Body {
        pos: Vec3(cos, sin, 0.01 * k) * radius,
        vel: Vec3(-sin, cos, 0.0) * (1.0 / radius.sqrt()),
        mass: 0.00001 * k,
    }
}

fn energy(bodies: &[Body]) -> f64 {
    let mut total = 0.0;
    for (i, a) in bodies.iter().enumerate() {
        total += 0.5 * a.mass * a.vel.square();
        for b in &bodies[i + 1..] {
            total -= a.mass * b.mass / (a.pos - b.pos).square().sqrt();
        }
    }
    total
}

fn step(bodies: &mut [Body]) {
    let mut rest = &mut *bodies;
    while let [a, later @ ..] = rest {
        for b in later.iter_mut() {
            let gap = a.pos - b.pos;
            let square = gap.square();
            let pull = DT / (square * square.sqrt());
            a.vel = a.vel - gap * (b.mass * pull);
            b.vel = b.vel + gap * (a.mass * pull);
        }
        rest = later;
    }
    for body in bodies {
        body.pos = body.pos + body.vel * DT;
    }
}

fn main() {
    let steps: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut bodies = vec![Body { pos: Vec3::default(), vel: Vec3::default(), mass: 1.0 }];
    bodies.extend((1..=PLANETS).map(|k| planet(k.into())));
    let before = energy(&bodies);
    for _ in 0..steps {
        step(&mut bodies);
    }
    let Vec3(x, y, z) = bodies[1].pos;
    println!("energy ratio {:.9}", energy(&bodies) / before);
    println!("inner planet {x:.5} {y:.5} {z:.5}");
}
