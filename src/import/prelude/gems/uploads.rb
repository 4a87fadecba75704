# Gems: paperclip kt-paperclip carrierwave
# Of a file, only the columns that name it are followed. An uploader that may write is a gap.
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

module CarrierWave
  extend Coexec::Quiet

  #: (untyped, ActiveRecord::Base?) -> void
  def self.__run(uploader, record)
    what = "an uploader that may write"
    Coexec.use_library(self, :store!)
    Coexec.note_gaps(uploader)
    return Coexec.gap_if_writing(what, uploader) if Coexec.data?(uploader) || !(uploader <= Uploader::Base)

    Coexec.gap_if_writing(what, *Coexec.setting(uploader, :@__code))
    suspects = [uploader, *Coexec.setting(uploader, :@__versions)].select { |each| Coexec.can_write?(each) }
    Coexec.gap(what) if suspects.any? { |each| Coexec.writes? { each.new(record).__try(each) } }
  end

  %w[MiniMagick RMagick Vips].each { |name| const_set(name, Module.new) }

  module Uploader
    class Base
      # What the gem calls, and so may reach though an override is private.
      HOOKS = %i[asset_host cache! cache_dir cache_name cache_path content_type_allowlist content_type_blacklist
                 content_type_denylist content_type_whitelist default_url download! extension_allowlist
                 extension_blacklist extension_denylist extension_whitelist filename fog_attributes fog_directory
                 fog_public full_filename full_original_filename height_range identifier move_to_cache move_to_store
                 original_filename process! remove! remove_versions! retrieve_from_store! root size_range storage store!
                 store_dir store_path store_versions! url width_range].freeze

      class << self
        # A version is a subclass.
        #: (Symbol, **untyped) ?{ () -> void } -> void
        def version(_name, **options, &block)
          inner = Class.new(self, &block)
          __keep(options, *Coexec.setting(inner, :@__code))
          @__versions = [*Coexec.setting(inner, :@__versions), inner]
        end

        # A symbol names a method of the uploader, and a hash gives it arguments.
        #: (*untyped) -> void
        def __keep(*given)
          pairs = given.flat_map { |each| each.is_a?(Hash) ? each.to_a : [[each, nil]] }
          @__calls = [*Coexec.setting(self, :@__calls), *pairs, *pairs.map { |_, value| [value, nil] }]
          code = pairs.flatten
          @__code = [*Coexec.setting(self, :@__code), *code.select { |each| each.is_a?(Proc) || each.is_a?(Class) }]
        end
        %i[process before after storage].each { |name| alias_method name, :__keep }
      end

      attr_reader :model

      #: (?ActiveRecord::Base?, *untyped) -> void
      def initialize(model = nil, *)
        @model = model
      end

      # The gem may call any of its methods, in any order.
      #: (Class) -> void
      def __try(uploader)
        @__is_tried = true
        names = uploader.ancestors.reject(&:__prelude?).flat_map { |each| each.instance_methods(false) } | HOOKS
        calls = names.map { |name| [name, nil] } + (Coexec.setting(uploader, :@__calls) || [])
        own = calls.select { |name, _| name.is_a?(Symbol) && Coexec.overrides?(uploader, name) }
        Coexec.any_times { own.each { |name, given| __call(uploader, name, given) if Coexec.maybe } }
      end

      # A callback is given the file.
      #: (Class, Symbol, untyped) -> void
      def __call(uploader, name, given)
        return send(name, *(given.is_a?(Hash) ? [given] : given)) if given

        count = Coexec.required_arguments(uploader, name)
        send(name, *Array.new(count) { Coexec.unknown })
        send(name, Coexec.unknown) if count == 0
      end

      #: (Symbol, *untyped) ?{ (*untyped) -> untyped } -> untyped
      def method_missing(name, *arguments, &block)
        Coexec.cases(self.class) { |own| CarrierWave.__run(own, model) } unless @__is_tried
        Coexec.outside_call(Coexec.outside, name, *arguments, &block)
      end
    end
  end
end

class ActiveRecord::Base
  class << self
    #: (Symbol, **untyped) -> void
    def has_attached_file(name, **)
      __upload(name, %w[file_name content_type file_size updated_at fingerprint].map { |part| "#{name}_#{part}" })
    end

    #: (Symbol, ?Class?, *untyped, ?mount_on: Symbol?, **untyped) ?{ () -> void } -> void
    def mount_uploader(name, uploader = nil, *, mount_on: nil, **, &block)
      uploader = Class.new(uploader || CarrierWave::Uploader::Base, &block) if block
      check = ->(record) { CarrierWave.__run(uploader, record) if uploader }
      holder = __upload(name, [(mount_on || name).to_s], &check)
      %i[after_save after_destroy].each { |callback| send(callback) { check.call(self) } } if uploader
      ["remote_#{name}_url=", "#{name}_cache="].each { |own| holder.alias_method(own, "#{name}=") }
      holder.define_method("remove_#{name}!") { send(name).clear if Coexec.maybe }
      holder.define_method("remove_#{name}=") { |value| instance_variable_set("@__remove_#{name}", value) }
      holder.inert "#{name}_url", "#{name}_cache", "#{name}_identifier"
      # The column is emptied after the validations have passed.
      before_save { send(name).clear if instance_variable_get("@__remove_#{name}") && Coexec.maybe }
    end

    # The block runs whenever the file is used.
    #: (Symbol, Array[String]) ?{ (ActiveRecord::Base) -> void } -> Module
    def __upload(name, columns, &check)
      holder = Coexec.own_module
      include holder
      upload = ->(record) { Coexec::Upload.new(record, columns).tap { check&.call(record) } }
      holder.define_method(name) { upload.call(self) }
      holder.define_method("#{name}?") { upload.call(self).file? }
      holder.define_method("#{name}=") { |file| upload.call(self).assign(file) }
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
