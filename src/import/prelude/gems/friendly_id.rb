# Gems: friendly_id
# A slug is any text, and may name any row.
module FriendlyId
  Coexec.gem_model("FriendlyId::Slug", "friendly_id_slugs") { belongs_to :sluggable, polymorphic: true, optional: true }
  Coexec.writers :leading_back, :sluggable

  class Configuration
    include Coexec::Quiet

    attr_accessor :slug_column, :dependent
    attr_reader :modules

    #: () -> void
    def initialize
      @modules = []
      @slug_column = :slug
      @dependent = :destroy
    end

    #: (*untyped) -> void
    def use(*given) = @modules += given.flatten.compact

    #: (*Symbol) -> bool
    def uses?(*names) = modules.intersect?(names)
  end

  #: () { (Configuration) -> void } -> void
  def self.defaults(&block) = @defaults = block

  #: () -> Configuration
  def self.configuration = Configuration.new.tap { |config| @defaults&.call(config) }

  #: (*untyped, **untyped) ?{ (Configuration) -> void } -> void
  def friendly_id(*, **options)
    config = FriendlyId.configuration
    yield config if block_given?
    config.use(options[:use])
    config.modules.each { |each| include each if each.is_a?(Module) }
    include Model
    @__finds_by_slug = true if config.uses?(:finders)
    validate { errors.add if changed? && Coexec.maybe } if config.uses?(:reserved)
    return unless config.uses?(:slugged, :history, :scoped, :sequentially_slugged, :simple_i18n)

    class_attribute :__slug_column, default: options[:slug_column] || config.slug_column
    before_validation :set_slug
    before_save { set_slug if Coexec.maybe }
    __keep_slugs(options.fetch(:dependent, config.dependent)) if config.uses?(:history)
  end

  #: () -> ActiveRecord::Relation
  def friendly = all.__setting(:@is_friendly, true)

  #: (untyped) -> void
  def __keep_slugs(dependent)
    has_many :slugs, as: :sluggable, dependent: dependent, class_name: "FriendlyId::Slug"
    after_save { slugs.having.destroy_all.then { slugs.create!(slug: Coexec.text) } if Coexec.maybe }
  end

  module Model
    #: () -> bool
    def should_generate_new_friendly_id? = self[__slug_column].nil? && Coexec.maybe

    # It looks for one that no other row has.
    #: (*untyped) -> void
    def set_slug(*)
      return unless should_generate_new_friendly_id?

      slug = Coexec.text
      is_taken = Coexec.kept?(self, __slug_column.to_s) && self.class.base_class.unscoped.exists?(__slug_column => slug)
      is_taken ? raise(ActiveRecord::RecordNotUnique) : self[__slug_column] = slug
    end

    inert :friendly_id, :normalize_friendly_id, :to_param, gives: :string
  end

  module Finders
    #: (*untyped) -> untyped
    def find(*given)
      return super unless (@is_friendly || Coexec.setting(klass, :@__finds_by_slug)) && !block_given?

      options = given.size > 1 && !Coexec.data?(given.last) && given.last.is_a?(Hash) ? given.pop : {}
      is_key = !Coexec.opaque?(given[0]) && (given[0].is_a?(Integer) || given[0].is_a?(Array))
      return super(*given) if given.size > 1 || (is_key && !options[:allow_nil])

      options[:allow_nil] ? having.take : having.take!
    end

    #: (?untyped) -> bool
    def exists?(*given) = @is_friendly && !given.empty? ? having.exists? : super
  end

  ActiveRecord::Relation.prepend(Finders)
end
