# `has_many` and `has_and_belongs_to_many`.
module ActiveRecord
  class Association
    class Collection < Association
      def reader = CollectionProxy.new(self)
      def writer(records) = replace(records)
      def target = super || []
      def __hold(records) = @owner.instance_variable_set(@reflection.target_slot, records)
      def __known_ids = @owner.instance_variable_get(@reflection.slots[3])
      def __forget_ids = (@owner.instance_variable_set(@reflection.slots[3], nil) if __known_ids)
      def reset = super.then { __forget_ids }
      def __keyless? = @owner.instance_variable_get(@reflection.slots[5])
      def __forget_scope = (@owner.instance_variable_set(@reflection.slots[5], nil) if __keyless?)
      def build_record(attributes, &) = __keep_scope.then { super(attributes, &) }

      def scope
        __keep_scope
        __keyless? && !@owner.new_record? && Coexec.maybe ? __keyless_scope.__setting(:@association, self) : super
      end

      # A scope that is built before the owner's INSERT looks for a NULL key, until the children's turn to be saved.
      def __keep_scope
        return unless __is_new?

        __hold([]) unless used?
        @owner.instance_variable_set(@reflection.slots[5], true)
      end

      def ids
        return load_target.map(&:id) if loaded? || !target.empty?

        (__known_ids || @owner.instance_variable_set(@reflection.slots[3], scope.ids)).dup
      end

      def ids=(given)
        wanted = Coexec.data?(given) ? given : Array(given).compact_blank
        found = klass.where(klass.primary_key => wanted)
        raise RecordNotFound if (Coexec.data?(wanted) || !wanted.empty?) && Coexec.maybe

        replace(found.to_a)
      end

      # What is in memory stands for its own row.
      def load_target
        return target if loaded?
        return self.target = target if __has_no_key?
        return self.target = scope.then { |all| all.__fetch(all.__rows, @owner, @reflection.target_slot) } unless used?
        return self.target = scope.records if target.empty?

        rows = scope.__rows
        return self.target = __without_rows(&:persisted?) unless Coexec.some?(rows)
        return self.target = (scope.__fetch(Coexec.subset(rows)) + target.__some).__unordered if target.__tangled?

        kept = target.select { |record| !record.persisted? || Coexec.some?(Coexec.intersection(record.__row, rows)) }
        kept.each { |record| record.__refresh if record.persisted? }
        known = Coexec.rows_of(kept)
        self.target = if known
                        __merged(scope.__fetch(Coexec.difference(rows, known)), kept)
                      else
                        scope.__fetch(rows) + target.reject(&:persisted?)
                      end
      end

      # What it holds once it is found to have no rows.
      #: () { (Base) -> boolish } -> Array[Base]
      def __without_rows(&) = Coexec.patched?(70 => 4) ? target.reject(&) : target

      # One that is saved keeps the place of its row.
      #: (Array[Base], Array[Base]) -> Array[Base]
      def __merged(fetched, kept) = (fetched + kept).tap { |all| all.__unordered unless kept.all?(&:new_record?) }

      def __has_no_key? = __is_new?
      def __counted? = @reflection.options[:counter_cache] || @owner.has_attribute?("#{@reflection.name}_count")

      # An owner that is destroyed refuses that.
      #: () -> void
      def __lower_counter = (raise FrozenError if @owner.destroyed? && __counted? && Coexec.maybe)

      #: () -> void
      def __recount = @reflection.recount.then { @reflection.recount_in(@owner) }

      # One that is found to have no rows counts as loaded.
      def size
        return target.size if loaded?
        return __known_ids.size if __known_ids

        count = __counted? ? Coexec.number : scope.count
        self.target = __without_rows { !_1.new_record? } if count == 0 && @reflection.macro == :has_many
        target.any?(&:new_record?) ? Coexec.positive : count
      end

      def empty? = loaded? || __known_ids || __counted? ? size == 0 : target.empty? && !scope.exists?

      def include?(record)
        record.is_a?(klass) && (record.new_record? || loaded? ? target.include?(record) : scope.include?(record))
      end

      def from_memory?
        return true if loaded? || @owner.new_record?

        target.__tangled? ? Coexec.maybe : target.any? { |record| record.new_record? || record.changed? }
      end

      def build(attributes = nil, &block)
        return attributes.map { |each| build(each, &block) } if attributes.is_a?(Array) && !Coexec.data?(attributes)

        add(build_record(attributes, &block))
      end

      def create(attributes, raises, &block)
        raise RecordNotSaved unless @owner.persisted?
        if attributes.is_a?(Array) && !Coexec.data?(attributes)
          return attributes.map { |each| create(each, raises, &block) }
        end

        record = build_record(attributes, &block)
        Transaction.run do
          saved = nil
          add(record) { saved = insert(record, true, raises) }
          raise Rollback unless saved
        end
        record
      end

      def concat(records)
        @owner.new_record? ? load_target.then { __concat(records) } : Transaction.run { __concat(records) }
      end

      def __concat(records, raises = false)
        saved = true
        records.each do |record|
          check_type(record)
          add(record) { saved = false unless @owner.new_record? || (saved && insert(record, true, raises)) }
        end
        raise Rollback unless saved

        records
      end

      def add(record)
        return unless catch(:abort) { __notify(:before_add, record) }

        set_inverse(record)
        was_loaded = loaded?
        yield record if block_given?
        # A callback may have loaded it with the record in it.
        __append(record) if was_loaded || !loaded? || Coexec.maybe
        __notify(:after_add, record)
        @reflection.recount_in(@owner)
        record
      end

      # One that it was given while new, or by way of its inverse, is not held twice.
      def __append(record)
        __forget_ids
        own = @owner.instance_variable_get(@reflection.target_slot)
        return if own && __may_replace?(record) && __take_place(own, record)
        return if own && own.any? { |each| each.equal?(record) } && (record.new_record? || Coexec.maybe)

        (own || __hold(used? ? [] : Coexec.first_array(@owner, @reflection.target_slot))) << record
      end

      #: (Base) -> bool
      def __may_replace?(record) = record.new_record? ? !record.id.nil? : @reflection.may_be_distinct?

      # It may take the place of another with its id.
      #: (Array[Base], Base) -> bool
      def __take_place(own, record)
        return false unless own.any? { |each| each == record } && Coexec.maybe

        own.map! { |each| each == record && Coexec.maybe ? record : each }
        true
      end

      def insert(record, validates = true, raises = false)
        adopt(record)
        raises ? record.save!(validate: validates) : record.save(validate: validates)
      end

      def __notify(event, record)
        Array.wrap(options[event]).each do |hook|
          if hook.is_a?(Symbol)
            @owner.send(hook, record)
          elsif hook.is_a?(Proc)
            hook.call(@owner, record)
          else
            hook.send(event, @owner, record)
          end
        end
        true
      end

      def replace(records)
        records = records.to_a
        old = load_target.dup
        # Those that stay learn of their owner too.
        records.each { |record| set_inverse(record) if old.include?(record) } if __points_back?
        change = lambda do
          again = __held_twice(old, records)
          remove((old - records) + again, options[:dependent])
          raise RecordNotSaved unless concat((records - old) + again)
        end
        @owner.new_record? ? change.call : Transaction.run(&change)
        self.target = records.dup
      end

      def __held_twice(_old, _records) = []

      #: () -> boolish
      def __points_back? = @reflection.inverse_of && !@reflection.through_reflection? && !@owner.new_record?

      def remove(given, how)
        raise AssociationTypeMismatch if given.any?(&:nil?)

        unless Coexec.without(given, [])
          records = given.flat_map { |each| Array(Coexec.data?(each) || Coexec.known?(each) ? scope.find(each) : each) }
        end
        records ||= given
        __remove(records, how).tap { __hold(target - records) if used? }
      end

      def __remove(records, how)
        Transaction.run do
          next if options[:before_remove] &&
                  !catch(:abort) { records.each { |record| __notify(:before_remove, record) } }

          remove_rows(records, how)
          __recount
          __forget_ids
          next records unless options[:after_remove]

          __hold(target - records) if used?
          records.each { |record| __notify(:after_remove, record) }
        end
      end

      def delete_all(how = nil)
        remove_all_rows(how || (options[:dependent] == :destroy ? :delete_all : options[:dependent]))
        __recount
        self.target = []
        Coexec.number
      end

      def destroy_all
        __remove(load_target, :destroy).tap { self.target = [] }
      end

      def handle_dependency
        case options[:dependent]
        when :restrict_with_exception then raise DeleteRestrictionError unless empty?
        when :restrict_with_error then @owner.errors.add && throw(:abort) unless empty?
        when :destroy then __destroy_dependents
        when :destroy_async then load_target.each { |record| Coexec.destroying(record) }
        when :delete_all, :nullify then delete_all
        else Coexec.gap("a `dependent:` that is not known")
        end
      end

      def __destroy_dependents = destroy_all
    end

    class HasMany < Collection
      def __destroy_dependents
        return destroy_all if __in_bulk?

        load_target.each { |record| record.destroyed_by_association = @reflection }
        destroy_all
      end

      def __in_bulk?
        !used? && Cascade.plain?(klass) && !options[:before_remove] && !options[:after_remove] &&
          !__counts_in_destroyed? && !((@reflection.scope || !klass.__default_scopes.empty?) && scope.readonly_value)
      end

      def destroy_all
        return super unless __in_bulk?

        all = scope.records
        Cascade.destroy_together(klass, Coexec.rows_of(all))
        __recount
        self.target = []
        all.each { |record| record.instance_variable_set(:@__destroyed, true) }
      end

      def remove_all_rows(how, rows = scope)
        how == :delete_all ? rows.delete_all : rows.update_all(@reflection.nullified)
        __lower_counter
      end

      def remove_rows(records, how)
        return records.each { |record| record.destroy! unless record.new_record? } if how == :destroy

        remove_all_rows(how, scope.__by_id(records.reject(&:new_record?)))
      end
    end

    # For a collection whose links are rows of the spec.
    module Linked
      def remove_all_rows(how) = remove_rows(load_target, how)

      # A record that stays, and that has several links, loses them all and gets one.
      def __held_twice(old, records) = @owner.new_record? || old.empty? || Coexec.maybe ? [] : (old & records).__some
    end

    class HasManyThrough < Collection
      include Through
      include Linked

      def __has_no_key? = super && !middle.reflection.belongs_to?

      # Rails keeps the query that it has once built, though the owner's key has changed since.
      #: () -> Relation
      def __scope
        way = middle.reflection
        return super unless way.belongs_to? && way.foreign_key.is_a?(String) && middle.key_unsaved? && Coexec.maybe

        earlier = way.scoped(way.klass.where(way.association_primary_key => middle.unsaved_old_key), @owner)
        @reflection.__through_scope(@owner.__row, @owner, earlier)
      end

      # A new owner's links are built at once, so they get its key only if it saves them.
      def __concat(records, _raises = true)
        super(records, true).tap do
          records.each { |record| __link(record) } if middle.options[:autosave] == false && @owner.new_record?
        end
      end

      def insert(record, validates = true, raises = false)
        return false if (record.new_record? || record.changed?) && !super

        link = __link(record)
        record.instance_variable_set(__link_slot, nil)
        link.changed? || link.new_record? ? link.save! : true
      end

      # Where the source has an inverse, saving the record alone saves its link too.
      def build_record(attributes)
        record = super
        inverse = source.inverse_in(record) if source.belongs_to? && (!source.polymorphic? || Coexec.patched?(72 => 2))
        record.association(inverse.name).then { |other| __give(other, __link(record, @query)) } if inverse
        record
      end

      def __give(other, link) = other.reflection.collection? ? other.concat([link]) : other.writer(link)
      def __link_slot = :"@__link_for_#{@reflection.name}"

      def __link(record, query = nil)
        record.instance_variable_get(__link_slot) ||
          record.instance_variable_set(__link_slot, middle.build(__scope_pairs(query).merge(join_attributes(record))))
      end

      # What a query asks of the rows in between. Before 7.1, Rails takes their association's name for their table's.
      #: (?Relation?) -> Hash[String, untyped]
      def __scope_pairs(query = nil)
        return {} unless query || @reflection.scope || middle.reflection.scope

        table = Coexec.rails_version >= 71 ? middle.klass.table_name : options[:through].to_s
        (query || scope).__asked_of(table).except(*middle.reflection.foreign_key)
      end

      def remove_rows(records, how)
        saved = records.reject(&:new_record?)
        links = middle.scope.where(__scope_pairs).where(source.foreign_key => saved)
        links = links.where(source.foreign_type => options[:source_type]) if options[:source_type]
        raise ActiveRecordError unless source.belongs_to? || saved.empty?

        case how
        when :destroy then __destroy_links(links)
        when :nullify then links.update_all(source.foreign_key => nil)
        else links.delete_all
        end
        (middle.reflection.collection? ? [self, middle] : [self]).each(&:__lower_counter) if @owner.destroyed?
        middle.__hold(__other_links(middle.target, saved)) if middle.used? && middle.reflection.collection?
      end

      # Those that have no id have only their callbacks run, and are deleted together.
      #: (Relation) -> void
      def __destroy_links(links)
        return links.destroy_all if links.klass.primary_key

        links.each { |link| link.run_callbacks(:destroy) } unless links.klass.__callbacks_for(:destroy).empty?
        links.delete_all
      end

      #: (Array[Base], Array[Base]) -> Array[Base]
      def __other_links(links, records)
        return links.__some if links.__tangled? || records.__tangled?

        links.reject { |link| records.any? { |record| link[source.foreign_key] == record.id } }
      end
    end

    class HasAndBelongsToMany < Collection
      $__has_doubled_link = false

      def owner_attributes = {}
      def __forced_columns = [@reflection.association_foreign_key]
      def __scope = @reflection.scope_of_rows(@owner.__row, @owner)
      def __keyless_scope = __scope.none
      def __concat(records, _raises = true) = super(records, true)
      def remove_all_rows(_how) = __unjoin(scope.__rows)

      def remove_rows(records, _how)
        Coexec.rows_of(records)&.then { |rows| __unjoin(rows) || true } ||
          records.each { |record| __unjoin(record.__row) }
      end

      def __unjoin(rows) = Coexec.unjoin_rows(@reflection.active_record, @reflection.name, @owner.__row, rows)

      def insert(record, validates = true, raises = false)
        return false if (record.new_record? || record.changed?) && !super

        __join(record)
        true
      end

      #: (Base) -> void
      def __join(record)
        # The join table may have a unique index, or a foreign key.
        raise RecordNotUnique if Coexec.maybe &&
                                 (scope.include?(record) || !Coexec.some?(record.__row) || !Coexec.some?(@owner.__row))

        linked = Coexec.joined(@reflection.active_record, @reflection.name, @owner.__row)
        $__has_doubled_link = true if linked && Coexec.some?(Coexec.intersection(linked, record.__row))
        Coexec.join_rows(@reflection.active_record, @reflection.name, @owner.__row, record.__row)
      end
    end

    # Rails writes the join table past the application's own model of it.
    class JoinedByModel < HasAndBelongsToMany
      include Linked

      def __links = @reflection.join_model.unscoped.where(@reflection.foreign_key => @owner.id)
      def __lose_links = __links.delete_all.then { super() }

      def remove_rows(records, _how)
        __links.where(@reflection.association_foreign_key => records.reject(&:new_record?)).delete_all
      end

      def __join(record)
        Coexec.gap_in("a join table that a scope may fill in", @reflection.join_model) if @reflection.narrowed?
        keys = { @reflection.foreign_key => @owner.id, @reflection.association_foreign_key => record.id }
        Coexec.insert(@reflection.join_model, keys)
      end
    end
  end

  # What a collection's reader gives. Any query of it is a plain relation.
  class CollectionProxy < Relation
    def initialize(association)
      @association = association
      @klass = association.klass
      @extensions = association.reflection.extensions
    end

    def proxy_association = @association
    def scope = @association.scope
    alias __spawn scope
    def __conditions = scope.__conditions
    def __rows = scope.__rows
    def __unlimited_rows = scope.__rows
    def loaded? = @association.loaded?
    def records = @association.load_target
    alias load_target records
    def target = @association.target
    def reset = tap { @association.reset }
    def size = @association.size
    def empty? = @association.empty?
    def include?(record) = @association.include?(record)
    def ids = @association.ids
    def count(...) = scope.count(...)
    def scoping(...) = scope.scoping(...)
    def pluck(*columns) = loaded? && !@association.__has_no_key? ? super : scope.pluck(*columns)

    def find(*ids, &block)
      if block
        super
      elsif loaded? && @association.options[:inverse_of]
        __find_loaded(ids.size == 1 ? ids[0] : ids)
      else
        scope.find(*ids)
      end
    end

    # It asks the loaded records, whatever has become of their rows.
    #: (untyped) -> (Base | Array[Base])
    def __find_loaded(id)
      return records.detect { |record| record.id.to_s == id.to_s } || raise(RecordNotFound) unless Coexec.list?(id)

      Coexec.maybe ? records.__some : raise(RecordNotFound)
    end

    def new(attributes = nil, &block) = @association.build(attributes, &block)
    alias build new
    def create(attributes = nil, &block) = @association.create(attributes, false, &block)
    def create!(attributes = nil, &block) = @association.create(attributes, true, &block)
    def <<(*records) = @association.concat(records.flatten) && self
    alias push <<
    alias append <<
    alias concat <<
    def replace(records) = @association.replace(records)
    def delete(*records) = @association.remove(records, @association.options[:dependent])
    def destroy(*records) = @association.remove(records, :destroy)
    def delete_all(how = nil) = @association.delete_all(how)
    def destroy_all = @association.destroy_all
    def clear = tap { delete_all }
    def update_all(changes) = scope.update_all(changes).tap { reset if Coexec.rails_version >= 61 }

    Finding::LATER.each do |name|
      define_method(name) { @association.from_memory? ? load.then { super() } : scope.send(name) }
    end

    %i[insert_all insert_all! upsert_all].each do |name|
      define_method(name) do |rows, **options|
        scope.send(name, rows, **options).tap { reset if Coexec.rails_version >= 81 && target.none?(&:new_record?) }
      end
    end

    %i[take first last].each do |name|
      define_method(name) do |count = nil|
        @association.from_memory? ? load.then { super(count) } : scope.send(name, count)
      end
    end

    # An extension may override any of these.
    def method_missing(name, *arguments, **options, &block)
      if @extensions.any? { |each| each.method_defined?(name) }
        super
      elsif Array.method_defined?(name)
        super
      else
        scope.send(name, *arguments, **options, &block)
      end
    end
  end

  module Associations
    CollectionProxy = ActiveRecord::CollectionProxy
  end
end
