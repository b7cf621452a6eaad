# Traces a picture of SIZE by SIZE pixels: shiny spheres under two lights, with shadows and reflections.

record Vec, x : Float64, y : Float64, z : Float64 do
  def +(other)
    Vec.new(x + other.x, y + other.y, z + other.z)
  end

  def -(other)
    Vec.new(x - other.x, y - other.y, z - other.z)
  end

  def *(k)
    Vec.new(x * k, y * k, z * k)
  end

  def dot(other)
    x * other.x + y * other.y + z * other.z
  end

  def unit
    self * (1.0 / Math.sqrt(dot(self)))
  end
end

record Ray, origin : Vec, direction : Vec
record Sphere, centre : Vec, radius : Float64, colour : Vec, shine : Float64
record Light, position : Vec, power : Float64
record Scene, spheres : Array(Sphere), lights : Array(Light)
record Hit, distance : Float64, sphere : Sphere

def intersect(sphere, ray)
  offset = sphere.centre - ray.origin
  along = offset.dot(ray.direction)
  square = along * along - offset.dot(offset) + sphere.radius * sphere.radius
  return if square < 0.0
  distance = along - Math.sqrt(square)
  distance if distance > 0.0001
end

def nearest(scene, ray)
  best = nil
  scene.spheres.each do |sphere|
    next unless distance = intersect(sphere, ray)
    best = Hit.new(distance, sphere) if best.nil? || distance < best.distance
  end
  best
end

def trace(scene, ray, depth) : Vec
  hit = nearest(scene, ray)
  return Vec.new(0.4, 0.6, 0.9) * (0.6 + 0.4 * ray.direction.y) unless hit
  point = ray.origin + ray.direction * hit.distance
  normal = (point - hit.sphere.centre).unit
  colour = hit.sphere.colour * 0.1
  scene.lights.each do |light|
    towards = (light.position - point).unit
    facing = normal.dot(towards)
    colour += hit.sphere.colour * (facing * light.power) if facing > 0.0 && !nearest(scene, Ray.new(point, towards))
  end
  return colour if depth == 0
  direction = ray.direction - normal * (2.0 * ray.direction.dot(normal))
  colour + trace(scene, Ray.new(point, direction), depth - 1) * hit.sphere.shine
end

def build_scene
  spheres = [Sphere.new(Vec.new(0.0, -1001.0, 0.0), 1000.0, Vec.new(0.6, 0.6, 0.5), 0.2)]
  12.times do |i|
    row, column = i.divmod(4)
    centre = Vec.new(1.8 * column - 2.7, 0.7 * row - 0.3, 5.0 + 1.6 * row)
    spheres << Sphere.new(centre, 0.7, Vec.new(0.2 + 0.2 * column, 0.8 - 0.3 * row, 0.4), 0.5)
  end
  Scene.new(spheres, [Light.new(Vec.new(-6.0, 8.0, 0.0), 0.6), Light.new(Vec.new(5.0, 6.0, 2.0), 0.4)])
end

n = ARGV[0].to_i
scene = build_scene
eye = Vec.new(0.0, 0.5, 0.0)
checksum = 0_i64
n.times do |y|
  n.times do |x|
    colour = trace(scene, Ray.new(eye, Vec.new(x / n - 0.5, 0.5 - y / n, 0.8).unit), 4)
    {colour.x, colour.y, colour.z}.each do |channel|
      checksum = (checksum * 31 + (Math.min(channel, 1.0) * 255.0).to_i) % 1_000_000_007
    end
  end
end
puts "checksum #{checksum}"
