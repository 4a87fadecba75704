# Gems: gon
# It keeps values to be serialised for the page.
class ActionController::Metal
  #: () -> Coexec::Silent
  def gon = @__gon ||= Coexec::Silent.new
end
