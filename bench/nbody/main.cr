# A star and five planets under gravity, for SIZE time steps.

PLANETS =     5
DT      = 0.001

record Vec3, x : Float64, y : Float64, z : Float64 do
  def +(o)
    Vec3.new(x + o.x, y + o.y, z + o.z)
  end

  def -(o)
    Vec3.new(x - o.x, y - o.y, z - o.z)
  end

  def *(k)
    Vec3.new(x * k, y * k, z * k)
  end

  def square
    x * x + y * y + z * z
  end
end

class Body
  property pos, vel, mass

  def initialize(@pos : Vec3, @vel : Vec3, @mass : Float64)
  end
end

# The k-th planet, on a nearly circular orbit.
def planet(k)
  radius = 0.5 + 0.5 * k * k
  t = 0.6 * k
  cos = (1.0 - t * t) / (1.0 + t * t)
  sin = 2.0 * t / (1.0 + t * t)
  Body.new(Vec3.new(cos, sin, 0.01 * k) * radius, Vec3.new(-sin, cos, 0.0) * (1.0 / Math.sqrt(radius)), 0.00001 * k)
end

def energy(bodies)
  total = 0.0
  bodies.each_with_index do |a, i|
    total += 0.5 * a.mass * a.vel.square
    (i + 1...bodies.size).each do |j|
      total -= a.mass * bodies[j].mass / Math.sqrt((a.pos - bodies[j].pos).square)
    end
  end
  total
end

def step(bodies)
  bodies.each_with_index do |a, i|
    (i + 1...bodies.size).each do |j|
      b = bodies[j]
      gap = a.pos - b.pos
      square = gap.square
      pull = DT / (square * Math.sqrt(square))
      a.vel -= gap * (b.mass * pull)
      b.vel += gap * (a.mass * pull)
    end
  end
  bodies.each { |body| body.pos += body.vel * DT }
end

zero = Vec3.new(0.0, 0.0, 0.0)
bodies = [Body.new(zero, zero, 1.0)] + (1..PLANETS).map { |k| planet(k.to_f) }
before = energy(bodies)
ARGV[0].to_i.times { step(bodies) }
inner = bodies[1].pos
printf "energy ratio %.9f\n", energy(bodies) / before
printf "inner planet %.5f %.5f %.5f\n", inner.x, inner.y, inner.z
