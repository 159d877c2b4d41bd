package dev.tarn.live;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

/** The command loads this module at run time, so its own rules never see it. */
class PackagesTest {
  @Test
  void packagesFormNoCycle() {
    slices()
        .matching("dev.tarn.(**)")
        .should()
        .beFreeOfCycles()
        .check(new ClassFileImporter().importPackages("dev.tarn.live"));
  }
}
