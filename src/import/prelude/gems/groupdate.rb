# Gems: groupdate
# Each of its methods groups by something that is computed from a time.
%w[second minute hour day week month quarter year hour_of_day day_of_week day_of_month day_of_year month_of_year
   minute_of_hour period].each do |period|
  name = "group_by_#{period}"
  ActiveRecord::Relation.define_method(name) { |*, &block| block ? to_a.group_by(&block) : group(Coexec.text) }
  ActiveRecord::Base.define_singleton_method(name) { |*| all.send(name) }
end
