# Gems: attr_encrypted
# A secret is any text in its column, and any plain value once it is read back.
module AttrEncrypted
  class Secret
    attr_reader :column

    #: (Symbol, Hash[Symbol, untyped]) -> void
    def initialize(name, options)
      @name = name
      @options = options
      @column = options[:attribute] || "#{options.fetch(:prefix, 'encrypted_')}#{name}#{options[:suffix]}"
    end

    #: (untyped) -> untyped
    def read(owner)
      stored = owner.send(@column)
      applies?(owner) && filled?(stored) ? run_cipher(owner).then { Coexec.unknown } : stored
    end

    # Some versions also set a column that has the secret's own name.
    #: (untyped, untyped) -> void
    def write(owner, value)
      is_on = applies?(owner)
      takes_empty = option(owner, :allow_empty_value)
      is_due = (is_on && filled?(value)) || takes_empty
      if is_due
        run_cipher(owner)
        mode = option(owner, :mode)
        owner.send("#{@column}_iv=", Coexec.text) unless mode == :single_iv_and_salt
        owner.send("#{@column}_salt=", Coexec.text) if mode == :per_attribute_iv_and_salt
      end
      owner[@name] = value if owner.is_a?(ActiveRecord::Base) && owner.has_attribute?(@name) && Coexec.maybe
      owner.send("#{@column}=", is_on && is_due ? ciphertext(value) : value)
    end

    private

    #: (untyped) -> boolish
    def filled?(value) = !value.nil? && value != ""

    #: (untyped) -> untyped
    def ciphertext(value) = @options[:encryptor] || !filled?(value) ? Coexec.unknown : Coexec.text

    #: (untyped) -> boolish
    def applies?(owner) = [!@options.key?(:if) || option(owner, :if), !option(owner, :unless)].all?

    # Any option may be a lambda, or name a method.
    #: (untyped, Symbol) -> untyped
    def option(owner, name)
      given = @options[name]
      return given if Coexec.data?(given)
      return owner.send(given) if given.is_a?(Symbol) && owner.respond_to?(given, true)

      given.respond_to?(:call) ? given.call(owner) : given
    end

    #: (untyped) -> void
    def run_cipher(owner)
      names = @options.keys - %i[if unless allow_empty_value attribute]
      given = names.to_h { |name| [name, option(owner, name)] }
      Coexec.gap_if_writing("an encryptor that may write", *given.values_at(:encryptor, :marshaler))
      Coexec.may_raise
    end
  end

  #: () -> Hash[Symbol, untyped]
  def attr_encrypted_options = @__encryption ||= Coexec.setting(self, :@__encryption).dup || {}

  #: (*Symbol, **untyped) -> void
  def attr_encrypted(*names, **options)
    names.each do |name|
      secret = Secret.new(name, attr_encrypted_options.merge(options))
      slot = "@#{name}"
      __hold_ciphertext(secret.column)
      define_method(name) { instance_variable_get(slot) || instance_variable_set(slot, secret.read(self)) }
      define_method("#{name}=") { |value| secret.write(self, value).then { instance_variable_set(slot, value) } }
      define_method("#{name}?") { send(name).then { |value| value && Coexec.maybe ? true : false } }
      inert "#{name}_was", "#{name}_changed?", "#{name}_change"
      singleton_class.inert "encrypt_#{name}", "decrypt_#{name}"
      next unless self < ActiveRecord::Base

      include(Coexec.own_module.tap do |holder|
        holder.define_method(:reload) { |*given| super(*given).tap { instance_variable_set(slot, nil) } }
      end)
    end
  end
  alias attr_encryptor attr_encrypted

  # What has no column is kept in memory.
  #: (Symbol | String) -> void
  def __hold_ciphertext(column)
    [column.to_s, "#{column}_iv", "#{column}_salt"].each do |name|
      next if method_defined?(name)
      next attr_accessor(name) unless self < ActiveRecord::Base

      include(Coexec.own_module.tap do |holder|
        holder.define_method(name) { has_attribute?(name) ? super() : instance_variable_get("@#{name}") }
        holder.define_method("#{name}=") do |value|
          has_attribute?(name) ? super(value) : instance_variable_set("@#{name}", value)
        end
      end)
    end
  end
end

ActiveRecord::Base.extend(AttrEncrypted)
