# Builds and drops many complete binary trees while one of depth SIZE stays alive.

class Tree
  def initialize(@left : Tree?, @right : Tree?)
  end

  def self.grow(depth) : Tree
    depth == 0 ? new(nil, nil) : new(grow(depth - 1), grow(depth - 1))
  end

  def count : Int32
    1 + (@left.try(&.count) || 0) + (@right.try(&.count) || 0)
  end
end

deepest = ARGV[0].to_i
kept = Tree.grow(deepest)
4.step(to: deepest, by: 4) do |depth|
  trees = 8 << (deepest - depth)
  nodes = (0...trees).sum { Tree.grow(depth).count }
  puts "depth #{depth} trees #{trees} nodes #{nodes}"
end
puts "kept #{kept.count}"
