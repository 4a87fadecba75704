# frozen_string_literal: true

# Evaluates each line of a file on ActiveRecord, and prints a controller with an action for each.
# An action deletes the canaries just if its line gives what it gave here, so the importer must find that run.
# A line that reads `u` or `po` has the first user or post in it, and `params` are those of one request.

require "action_controller"
require "active_job"
require "active_record"
require "active_support/all"
require "json"
require "ostruct"
require "set"

ROWS = {
  users: "(id, name, active) VALUES (1, 'a', 1), (2, 'b', NULL)",
  posts: "(id, user_id, title) VALUES (1, 1, 't'), (2, 1, 't')",
  comments: "(id, post_id) VALUES (1, 1)",
  profiles: "(id, user_id) VALUES (1, 1)",
  tags: "(id) VALUES (1)",
  tags_users: "VALUES (1, 1)",
  clubs: "(id) VALUES (1), (2)",
  seats: "(id, user_id, club_id) VALUES (1, 1, 1)"
}.freeze

REQUEST = {
  id: "1", user_id: 1, ids: %w[1 2], title: "t", titles: %w[t x], on: true, off: false, zero: 0, blank: "", null: nil,
  none: [], spaces: " ", post: { title: "n", pinned: "1" }, rows: [{ title: "a" }, { title: "b" }],
  by_id: { "1" => { title: "a" }, "2" => { title: "b" } }, flag: %w[0 1], list: "1,2"
}.freeze

#: (String) -> untyped
def result_of(code)
  ROWS.each do |table, rows|
    ActiveRecord::Base.connection.execute("DELETE FROM #{table}")
    ActiveRecord::Base.connection.execute("INSERT INTO #{table} #{rows}")
  end
  Struct.new(:params).new(ActionController::Parameters.new(REQUEST.deep_dup)).instance_eval(code)
end

#: (String, untyped) -> String
def test_of(name, value)
  case value
  when Array
    parts = value.each_with_index.map { |part, index| test_of("#{name}[#{index}]", part) }
    ["#{name}.size == #{value.size}", *parts].join(" && ")
  when nil then "#{name}.nil?"
  when true then name
  else "#{name} == #{value.inspect}"
  end
end

ActiveRecord::Base.establish_connection(adapter: "sqlite3", database: ":memory:")
ActiveRecord::Migration.verbose = false
ActiveJob::Base.logger = nil
Dir["#{__dir__}/expressions/app/**/*.rb"].each { |file| load file }

puts "class LinesController < ActionController::Base"
File.readlines(ARGV[0], chomp: true).each.with_index(1) do |line, number|
  code = [("u = User.first" if line.match?(/\bu\b/)), ("po = Post.first" if line.match?(/\bpo\b/)), line]
  code = code.compact.join("; ")
  puts "  def line#{number}", "    result = begin; #{code}; end"
  puts "    Canary.delete_all if #{test_of('result', result_of(code))}", "  end"
end
puts "end"
