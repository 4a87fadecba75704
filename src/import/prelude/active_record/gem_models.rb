# A gem's own tables are apart from the spec, unless the application has a model that inherits from the gem's.
module ActiveRecord
  module GemModel
    attr_accessor :__heir

    def __apart? = abstract_class && !__heir
    def all = abstract_class ? __heir&.all || Coexec.apart : super
    def unscoped(&block) = abstract_class ? __heir&.unscoped(&block) || (block ? block.call : Coexec.apart) : super
    def new(...) = abstract_class ? __heir&.new(...) || Coexec.apart : super
    def method_missing(...) = __apart? ? Coexec.apart : super

    def inherited(subclass)
      super
      return unless abstract_class

      self.__heir ||= subclass
      subclass.class_eval(&@__declarations) if @__declarations
    end
  end

  class Association
    # One whose rows are apart from the spec.
    class Apart < Association
      def reader = Coexec.apart
      def target = nil
      def writer(_record) = (@owner.write_attribute(@reflection.foreign_key, Coexec.unknown) if @reflection.belongs_to?)
      def method_missing(*) = Coexec.apart
    end
  end
end

module Coexec
  # The block has the declarations that a model which inherits from it gets.
  def self.gem_model(name, table, &declarations)
    *outer, own = name.split("::")
    namespace = outer.inject(Object) { |above, part| above.__own_constant(part) || above.const_set(part, own_module) }
    model = namespace.const_set(own, Class.new(ActiveRecord::Base)).extend(ActiveRecord::GemModel)
    model.abstract_class = true
    model.table_name = table
    model.instance_variable_set(:@__declarations, declarations)
    once_loaded { model.__heir ||= models.detect { |each| each.table_name == table } }
    model
  end
end
