# Gems: responders devise
class ActionController::Metal
  # The block for the request's format runs, if there is one. What it leaves unanswered is rendered.
  #: (*untyped) ?{ (untyped) -> void } -> void
  def respond_with(*, &block)
    if block
      formats = Coexec::Formats.new
      block.call(formats)
      formats.run if Coexec.maybe
    end
    @__performed = true
  end

  singleton_class.inert :responders, :responder=, :clear_respond_to
  inert :verify_requested_format!
end
