# Associations that are loaded along with their owners, and so don't see later writes.
module ActiveRecord
  module Preloading
    #: (Base, untyped) -> void
    def self.load(record, names)
      return if Coexec.data?(names) || Coexec.data?(record)
      return names.each { |each| load(record, each) } if names.is_a?(Array)

      (names.is_a?(Hash) ? names : { names => nil }).each do |name, inner|
        next unless name && Coexec.known?(name) && Coexec.setting(record, Associations.slot(name))

        target = record.association(name).load_target
        Array.wrap(target).each { |each| load(each, inner) } if inner
      end
    end
  end
end
