//! Traces a picture of SIZE by SIZE pixels: shiny spheres under two lights, with shadows and reflections.

#[derive(Clone, Copy)]
struct Vec3(f64, f64, f64);

impl Vec3 {
    fn plus(self, other: Self) -> Self {
        Vec3(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }

    fn minus(self, other: Self) -> Self {
        Vec3(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }

    fn times(self, k: f64) -> Self {
        Vec3(self.0 * k, self.1 * k, self.2 * k)
    }

    fn dot(self, other: Self) -> f64 {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    fn unit(self) -> Self {
        self.times(1.0 / self.dot(self).sqrt())
    }
}

struct Ray {
    origin: Vec3,
    direction: Vec3,
}

struct Sphere {
    centre: Vec3,
    radius: f64,
    colour: Vec3,
    shine: f64,
}

struct Light {
    position: Vec3,
    power: f64,
}

struct Scene {
    spheres: Vec<Sphere>,
    lights: Vec<Light>,
}

impl Sphere {
    fn intersect(&self, ray: &Ray) -> Option<f64> {
        let offset = self.centre.minus(ray.origin);
        let along = offset.dot(ray.direction);
        let square = along * along - offset.dot(offset) + self.radius * self.radius;
        if square < 0.0 {
            return None;
        }
        Some(along - square.sqrt()).filter(|&distance| distance > 0.0001)
    }
}

impl Scene {
    fn nearest(&self, ray: &Ray) -> Option<(f64, &Sphere)> {
        let hits = self.spheres.iter().filter_map(|sphere| Some((sphere.intersect(ray)?, sphere)));
        hits.reduce(|best, hit| if hit.0 < best.0 { hit } else { best })
    }

    fn trace(&self, ray: &Ray, depth: u32) -> Vec3 {
        let Some((distance, sphere)) = self.nearest(ray) else {
            return Vec3(0.4, 0.6, 0.9).times(0.6 + 0.4 * ray.direction.1);
        };
        let point = ray.origin.plus(ray.direction.times(distance));
        let normal = point.minus(sphere.centre).unit();
        let mut colour = sphere.colour.times(0.1);
        for light in &self.lights {
            let direction = light.position.minus(point).unit();
            let facing = normal.dot(direction);
            if facing > 0.0 && self.nearest(&Ray { origin: point, direction }).is_none() {
                colour = colour.plus(sphere.colour.times(facing * light.power));
            }
        }
        if depth > 0 {
            let direction = ray.direction.minus(normal.times(2.0 * ray.direction.dot(normal)));
            colour = colour.plus(self.trace(&Ray { origin: point, direction }, depth - 1).times(sphere.shine));
        }
        colour
    }
}

fn build_scene() -> Scene {
    let ground = Sphere { centre: Vec3(0.0, -1001.0, 0.0), radius: 1000.0, colour: Vec3(0.6, 0.6, 0.5), shine: 0.2 };
    let mut spheres = vec![ground];
    for i in 0..12 {
        let (column, row) = (f64::from(i % 4), f64::from(i / 4));
        let centre = Vec3(1.8 * column - 2.7, 0.7 * row - 0.3, 5.0 + 1.6 * row);
        spheres.push(Sphere {
            centre,
            radius: 0.7,
            colour: Vec3(0.2 + 0.2 * column, 0.8 - 0.3 * row, 0.4),
            shine: 0.5,
        });
    }
    let lights =
        vec![Light { position: Vec3(-6.0, 8.0, 0.0), power: 0.6 }, Light { position: Vec3(5.0, 6.0, 2.0), power: 0.4 }];
    Scene { spheres, lights }
}

fn main() {
    let n: u32 = std::env::args().nth(1).unwrap().parse().unwrap();
    let scene = build_scene();
    let mut checksum = 0;
    for y in 0..n {
        for x in 0..n {
            let direction = Vec3(x as f64 / n as f64 - 0.5, 0.5 - y as f64 / n as f64, 0.8).unit();
            let Vec3(red, green, blue) = scene.trace(&Ray { origin: Vec3(0.0, 0.5, 0.0), direction }, 4);
            for channel in [red, green, blue] {
                checksum = (checksum * 31 + (channel.min(1.0) * 255.0) as i64) % 1_000_000_007;
            }
        }
    }
    println!("checksum {checksum}");
}
