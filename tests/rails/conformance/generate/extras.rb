# frozen_string_literal: true

module Conformance
  # What only some applications have. They are drawn apart, so a new one leaves the other applications as they are.
  module Extras
    GEMS = %i[pundit paranoia discard aasm].freeze
    PERCENTAGES = { pundit: 10, paranoia: 10, discard: 10, aasm: 10, engine: 8, pack: 5, load_path: 6, decorator: 6,
                    task: 6, channel: 6, mailbox: 4, migrations: 5, structure: 4, one_of_many: 5, merges: 10,
                    virtual: 4, rescued_cascade: 4, counters: 5, typed_source: 5, rarities: 10,
                    none: 4, read_only_column: 4, identity: 4 }.freeze

    class << self
      # The version of each gem that is installed.
      def gems
        @gems ||= GEMS.filter_map do |name|
          gem name.to_s
          [name, Gem.loaded_specs.fetch(name.to_s).version.to_s]
        rescue LoadError
          nil
        end.to_h
      end

      # Only for an application that lists them, as a gem may change Rails for every model.
      def require_gems(extras) = (GEMS & extras).each { |name| require name.to_s }

      def missing = GEMS - gems.keys
      def draw(dice) = (PERCENTAGES.select { |_, percent| dice.chance(percent) }.keys | wanted) - missing

      def wanted
        @wanted ||= ENV.fetch('COEXEC_RAILS_WITH', '').split(',').map(&:to_sym).each do |extra|
          abort "COEXEC_RAILS_WITH: no extra is named `#{extra}`" unless PERCENTAGES.key?(extra)
          abort "COEXEC_RAILS_WITH: the gem `#{extra}` is missing" if missing.include?(extra)
        end
      end

      def since?(name, version) = Gem::Version.new(gems.fetch(name)) >= Gem::Version.new(version)
    end
  end
end
