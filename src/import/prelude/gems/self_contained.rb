# Gems: pg_search searchkick money-rails geocoder geokit-rails validates_email_format_of activerecord-typedstore
# These keep to a row's plain columns, or to reading.
module PgSearch
  module Model
    #: (Class) -> void
    def self.included(base) = base.define_singleton_method(:pg_search_scope) { |name, *| scope(name, ->(*) { having }) }
  end
end

module MoneyRails
  module ActionViewExtension
    inert :humanized_money, :humanized_money_with_symbol, :money_without_cents, :money_without_cents_and_with_symbol,
          :currency_symbol, gives: :text
  end
end

class ActiveRecord::Base
  class << self
    #: (Symbol, **untyped) { (untyped) -> void } -> void
    def typed_store(column, **)
      serialize(column)
      validate { errors.add if Coexec.maybe }
      model = self
      yield Coexec::Forwarder.new { |_type, name| model.store_accessor(column, name) }
    end

    #: (*Symbol, ?as: Symbol?, ?with_model_currency: Symbol?, **untyped) -> void
    def monetize(*columns, as: nil, with_model_currency: nil, **options)
      holder = Coexec.own_module
      include holder
      columns.each do |column|
        name = as || column.to_s.delete_suffix("_cents")
        holder.define_method(name) { Coexec.number unless self[column].nil? }
        holder.define_method("#{name}=") do |value|
          self[column] = (Coexec.number if value.present?)
          __write_any([with_model_currency || "#{name}_currency"])
        end
        validate { errors.add if (self[column].nil? && !options[:allow_nil]) || Coexec.maybe }
      end
    end

    # A block takes the place of the columns.
    { geocode: :geocoded_by, reverse_geocode: :reverse_geocoded_by }.each do |name, macro|
      define_method(macro) do |*, **options, &block|
        usual = name == :geocode ? %i[latitude longitude] : %i[address]
        columns = usual.map { |column| options[column] || column }
        define_method(name) { block ? block.call(self, Coexec.unknown) : __write_any(columns) }
        scope :near, ->(*) { having }
        inert :geocoded?, :distance_to, :distance_from, :to_coordinates
      end
    end

    #: (*untyped) -> void
    def searchkick(*) = [self, singleton_class].each { |holder| holder.inert :reindex }

    #: (*Symbol, **untyped) -> void
    def validates_email_format_of(*names, **options)
      validates_with(ActiveModel::Validations::UnknownValidator, **options, attributes: names)
    end

    #: (?auto_geocode: untyped, **untyped) -> void
    def acts_as_mappable(auto_geocode: nil, **)
      Coexec.gap("`auto_geocode`") if auto_geocode
      %i[within beyond in_range in_bounds by_distance].each { |name| scope(name, ->(*) { having }) }
    end
  end

  #: (Array[Symbol | String]) -> void
  def __write_any(columns) = columns.each { |name| self[name] = Coexec.unknown if has_attribute?(name) && Coexec.maybe }
end
