# Gems: recaptcha
# Any answer may be right. A wrong one is an error of the record that is given.
class ActionController::Metal
  #: (?untyped) -> bool
  def verify_recaptcha(options = {})
    Coexec.may_raise
    return true if Coexec.maybe

    (options.is_a?(Hash) ? options[:model] : options)&.errors&.add
    false
  end

  #: (?untyped) -> true
  def verify_recaptcha!(options = {}) = verify_recaptcha(options) || raise(Recaptcha::VerifyError)

  inert :recaptcha_reply, :recaptcha_failure_reason
end

module Recaptcha
  extend Coexec::Quiet

  class RecaptchaError < StandardError; end
  class VerifyError < RecaptchaError; end
end
