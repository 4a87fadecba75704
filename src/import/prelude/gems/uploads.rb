# Gems: paperclip kt-paperclip carrierwave
# Of a file, only the columns that name it are followed.
module Coexec
  # It is never nil, but it is blank while there is no file.
  class Upload
    include Quiet
    include Sealed

    #: (ActiveRecord::Base, Array[String]) -> void
    def initialize(record, columns)
      @record = record
      @columns = columns.select { |name| record.has_attribute?(name) }
    end

    #: () -> bool
    def blank? = @columns.empty? ? Coexec.maybe : @record[@columns.first].blank?

    #: () -> bool
    def file? = !blank?

    # What is given may turn out to be no file.
    #: (untyped) -> void
    def assign(file)
      return clear if file.nil? && Coexec.maybe

      @columns.each { |name| @record[name] = Coexec.text } if file && Coexec.maybe
    end

    #: (*untyped) -> void
    def clear(*) = @columns.each { |name| @record[name] = nil }
    alias destroy clear

    #: (*untyped) -> void
    def reprocess!(*) = assign(self).then { @record.save(validate: false) if Coexec.maybe }
  end
end

class ActiveRecord::Base
  class << self
    #: (Symbol, **untyped) -> void
    def has_attached_file(name, **)
      __upload(name, %w[file_name content_type file_size updated_at fingerprint].map { |part| "#{name}_#{part}" })
    end

    #: (Symbol, *untyped, ?mount_on: Symbol?, **untyped) -> void
    def mount_uploader(name, *, mount_on: nil, **)
      holder = __upload(name, [(mount_on || name).to_s])
      ["remote_#{name}_url=", "#{name}_cache="].each { |own| holder.alias_method(own, "#{name}=") }
      holder.define_method("remove_#{name}!") { send(name).clear if Coexec.maybe }
      holder.define_method("remove_#{name}=") { |value| instance_variable_set("@__remove_#{name}", value) }
      holder.inert "#{name}_url", "#{name}_cache", "#{name}_identifier"
      # The column is emptied after the validations have passed.
      before_save { send(name).clear if instance_variable_get("@__remove_#{name}") && Coexec.maybe }
    end

    #: (Symbol, Array[String]) -> Module
    def __upload(name, columns)
      holder = Coexec.own_module
      include holder
      holder.define_method(name) { Coexec::Upload.new(self, columns) }
      holder.define_method("#{name}?") { Coexec::Upload.new(self, columns).file? }
      holder.define_method("#{name}=") { |file| Coexec::Upload.new(self, columns).assign(file) }
      validate { errors.add if changed? && Coexec.maybe }
      holder
    end

    %i[validates_attachment validates_attachment_content_type validates_attachment_size validates_attachment_presence
       validates_attachment_file_name].each do |name|
      define_method(name) { |*| validate { errors.add if Coexec.maybe } }
    end

    inert :do_not_validate_attachment_file_type
  end
end
