package dev.tarn.server.console;

import dev.tarn.server.http.Resource;
import dev.tarn.server.http.Routes;
import java.util.List;

/** The web console: static files, which do all their work through the API. */
public final class Console {
  private static final List<String> FILES =
      List.of(
          "icon.svg",
          "theme.css",
          "layout.css",
          "parts.css",
          "theme.js",
          "main.js",
          "api.js",
          "dom.js",
          "format.js",
          "parts.js",
          "chart.js",
          "editor.js",
          "results.js",
          "sign-in-page.js",
          "sql-page.js",
          "tables-page.js",
          "views-page.js",
          "advice-page.js",
          "pipelines-page.js",
          "errors-page.js");

  private Console() {}

  public static void addTo(Routes routes) {
    routes.addOpen("GET", "/", new Resource(Console.class, "index.html"));
    FILES.forEach(
        file -> routes.addOpen("GET", "/console/" + file, new Resource(Console.class, file)));
  }
}
