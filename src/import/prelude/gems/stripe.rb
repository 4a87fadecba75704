# Gems: stripe
# Its resources are kept by the service, so saving or deleting one writes no row.
module Stripe
  class APIResource
    #: (*untyped) -> untyped
    def self.method_missing(*) = Coexec.may_raise.then { Coexec.apart }
  end

  %w[Account Card Charge Coupon Customer Event Invoice InvoiceItem PaymentIntent PaymentMethod Plan Price Product Refund
     SetupIntent Subscription SubscriptionItem Token].each { |name| const_set(name, Class.new(APIResource)) }
end
