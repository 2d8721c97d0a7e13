import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;

/**
 * Serves tables by Iceberg's own REST server. The arguments are a port, a warehouse, then each table's name and metadata
 * file. New tables go into the warehouse, or on S3 if their namespace is s3.
 */
public class IcebergCatalog {
  public static void main(String[] args) throws Exception {
    var catalog = new InMemoryCatalog() {
      @Override
      protected String defaultWarehouseLocation(TableIdentifier name) {
        var isOnS3 = name.namespace().level(0).equals("s3");
        return isOnS3 ? "s3://lake/tables/" + name.name() : super.defaultWarehouseLocation(name);
      }
    };
    catalog.initialize("tests", Map.of("warehouse", args[1]));
    for (int at = 2; at < args.length; at += 2) {
      var name = TableIdentifier.parse(args[at]);
      var metadata = args[at + 1];
      new InMemoryFileIO().addFile(metadata, Files.readAllBytes(Path.of(URI.create(metadata))));
      if (!catalog.namespaceExists(name.namespace())) catalog.createNamespace(name.namespace());
      catalog.registerTable(name, metadata);
    }
    var handler = new ServletContextHandler();
    handler.addServlet(new RESTCatalogServlet(new RESTCatalogAdapter(catalog)), "/*");
    var server = new Server(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0])));
    server.setHandler(handler);
    server.start();
  }
}
