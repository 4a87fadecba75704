# Gems: simple_captcha2
# Its codes are in a table of its own, and any answer may be right.
module SimpleCaptcha
  extend Coexec::Quiet

  module ControllerHelpers
    inert :simple_captcha_valid?, gives: :maybe
  end

  module Guarded
    attr_accessor :captcha, :captcha_key

    #: () -> bool
    def is_captcha_valid? = Coexec.maybe || !errors.add

    #: () -> bool
    def valid_with_captcha? = valid?.then { |is_valid| is_captcha_valid? && is_valid }

    #: () -> boolish
    def save_with_captcha = valid_with_captcha? && save(validate: false)
  end

  Coexec.writers :primitive, :save_with_captcha
end

class ActiveRecord::Base
  #: (*untyped) -> void
  def self.apply_simple_captcha(*) = include(SimpleCaptcha::Guarded)
end
