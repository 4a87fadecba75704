# Gems: libxml-ruby activemodel-serializers-xml
# Models mix these in, and they only read.
module LibXML; end
module ActiveModel::Serializers::Xml; end
