import java.io.File;
import java.nio.file.*;
import java.util.*;
import org.javarosa.core.model.data.IAnswerData;
import org.javarosa.test.Scenario;
import org.opendatakit.validate.FormValidator;

/**
 * Checks each form with ODK Validate, and fills it in with JavaRosa. FORM.xml.in has the questions' names on its
 * first line, and an animal on each other. FORM.xml.out gets the record and the notes on screen for each.
 */
public class FillForms {
    public static void main(String[] forms) throws Exception {
        for (String form : forms) {
            FormValidator validator = new FormValidator();
            validator.validate(form);
            var failed = FormValidator.class.getDeclaredField("inError");
            failed.setAccessible(true);
            if (failed.getBoolean(validator)) System.exit(1);
            List<String> lines = Files.readAllLines(Path.of(form + ".in")), records = new ArrayList<>();
            String[] names = lines.get(0).split("\t");
            Scenario scenario = Scenario.init(new File(form));
            for (String line : lines.subList(1, lines.size())) {
                scenario.newInstance();
                String[] values = line.split("\t", -1);
                for (int i = 0; i < names.length; i++) answer(scenario, "/data/" + names[i], values[i]);
                records.add(read(scenario));
            }
            Files.write(Path.of(form + ".out"), records);
        }
    }

    static void answer(Scenario scenario, String path, String value) {
        if (value.isEmpty()) return;
        if (scenario.getAnswerNode(path).getDataType() == org.javarosa.core.model.Constants.DATATYPE_DECIMAL) {
            scenario.answer(path, Double.parseDouble(value));
        } else {
            scenario.answer(path, value);
        }
    }

    static String read(Scenario scenario) {
        List<String> cells = new ArrayList<>();
        var root = scenario.getFormDef().getMainInstance().getRoot();
        for (int i = 0; i < root.getNumChildren(); i++) {
            IAnswerData value = root.getChildAt(i).getValue();
            cells.add(root.getChildAt(i).getName() + "=" + (value == null ? "" : value.getDisplayText()));
        }
        StringBuilder screen = new StringBuilder("screen=");
        scenario.jumpToBeginningOfForm();
        for (scenario.next(); !scenario.atTheEndOfForm(); scenario.next()) {
            screen.append(scenario.getFormEntryPromptAtIndex().getLongText().replace('\n', ' ')).append(' ');
        }
        return String.join("\t", cells) + "\t" + screen;
    }
}
